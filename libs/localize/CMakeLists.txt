candle_library(
  localize
  SOURCES batch.cpp channel_choice.cpp channel_health.cpp configuration.cpp describe.cpp events.cpp excerpt_reader.cpp
          exports.cpp job_table.cpp jobs.cpp localize.cpp method.cpp montage.cpp noise.cpp notches.cpp overlay.cpp
          peaks.cpp places.cpp plan.cpp prepared.cpp result_folder.cpp result_page.cpp solution.cpp sources_file.cpp
          summary.cpp wording.cpp
  PUBLIC candle::learn
  PRIVATE candle::cluster candle::report nlohmann_json::nlohmann_json)
