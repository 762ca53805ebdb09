# Every setting, with its default. A configuration file or --set KEY=VALUE changes some of them.
# This file is compiled into the programs.

seed: 1  # decides every random draw
data: .  # the folder under which relative file names below are found

heads:
  subjects: []  # FreeSurfer subjects, or folders of them; none means the template
  count: 0  # heads to make; 0 is one a subject. Those beyond the subjects, and all from the template, are synthetic
  atlas: candle994  # the NAME of label/?h.NAME.annot, or the path of an .annot on fsaverage
  electrodes: biosemi64  # a standard cap, or a file of positions
  eeg: true  # which channels of a FIF file of sensors to use
  meg: false
  mistakes: []  # a wrong lead field is stored for each of: conductivity, electrodes, both, template
  conductivity: [0.3, 0.006, 0.3]  # brain, skull, scalp in S/m
  ico: 4  # shells of 642, 2562 or 10242 vertices for 3, 4 or 5
  variation:  # of synthetic heads
    size: 0.04  # standard deviation of the scale along each axis
    warp_mm: 1.5  # RMS of a smooth displacement along each axis
    skull_thickness: [0.7, 1.3]  # factor, uniform
    skull_conductivity: [0.7, 3.3]  # factor, log-uniform
    cap_turn_degrees: 2  # standard deviation about each axis
    electrode_shift_mm: 1.5  # standard deviation along each axis

sources:
  count: 800  # source patterns
  backgrounds: 0  # more patterns, with no source; the scenarios are added to their runs
  maps: ""  # a folder of volumes or surface maps, or a database of peaks and terms; none means random patterns
  terms: ""  # likewise, of what describes the maps; none means the database's own terms, or the maps themselves
  term_count: 1315  # at most
  components: 50  # that PCA keeps of the maps' term vectors
  variations: 4  # patterns from each cluster of maps
  drop: 0.3  # chance that a variation loses a region, before smoothing
  smoothing_mm: 6  # standard deviation
  patches: [1, 3]  # separate patches in a random pattern, uniform
  extent: [0.007, 0.07]  # share of all regions in a random pattern, log-uniform

dynamics:
  mass: jansen-rit  # or wendling
  connectome: ""  # a zip of The Virtual Brain or a text matrix; none means a distance rule
  subject_connectome: ""  # such a file within a subject's folder; subjects without it share the one above
  speed: 0  # of conduction in mm/ms; 0 means no delays
  row_sum: 20  # of the connectome's weights; 0 keeps them as they are
  mean_input: [0.087, 0.080, 0.083]  # per ms, one for each condition
  noise_gain: [1, 1.7, 1.5]  # likewise; the noise intensity is (0.0195 gain)^2 / 2
  trials: 3  # of each pattern under each condition
  step_rate: 2000  # Hz
  burn_in: 1  # s, discarded
  duration: 10  # s, kept
  stored_rate: 125  # Hz; it must divide signal.rate

scenarios:  # of the windows drawn from a data set; the first six are weights
  network: 1  # a simulated pattern as it is
  discharge: 0  # a spike and wave, in step across each patch and of either polarity
  evoked: 0  # likewise, three deflections
  propagation: 0  # one discharge that travels over the patches
  seizure: 0  # a rhythm of 2.5 to 25 Hz
  none: 0  # background alone
  patches: [1, 3]  # uniform
  extent: [0.002, 0.05]  # share of all regions, log-uniform
  extent_of_each: false  # whether that is the extent of each patch, which then also takes one of three shapes
  uniform_extent: 0  # chance that it is then drawn uniformly instead
  together: 0  # chance that the patches share one time course
  uneven: 0  # chance that a patch's regions differ, by up to 70% in amplitude and 10 ms in time
  spike_ms: [5, 18]  # standard deviation of a discharge's spike, uniform
  amplitude: [4, 12]  # mV, uniform
  speed: [0.2, 5]  # of propagation in m/s, log-uniform

noise:  # at the sensors, at the level train.snr_db; the first three are weights
  white: 1
  coloured: 0
  recorded: 0
  slope: [0.5, 2]  # coloured noise's power falls as 1 / f^slope; uniform
  correlation_mm: [5, 80]  # distance over which its correlation falls by e; log-uniform
  recordings: []  # files that simgen stores in the data set, and from which recorded noise is cut

mismatch:  # weights of what a method has wrong about a window's head; see heads.mistakes
  none: 1
  conductivity: 0
  electrodes: 0
  both: 0
  template: 0

conditions:  # under which a window was recorded; all but the first are chances
  channels: [0]  # a random cap of one of these sizes is taken from the data set's; 0 is all of it
  flipped: 0  # all activity changes sign
  refolded: 0  # each region's dipole is turned and scaled, as on another cortex
  coarser_atlas: 0  # regions are merged, down to as few as 68
  hardship_share: 1  # of the windows that any of the following can befall
  shorter: 0  # down to one sample, around the sources' peak
  longer: 0  # up to three times signal.window
  averaged: 0  # over up to 100 trials, which weakens the background of an added scenario
  correlated_background: 0  # ongoing activity that is in step over centimetres
  blink: 0
  muscle: 0
  narrow_band: 0  # a further band-pass
  noise_free: 0  # sensor noise of 20 to 70 dB
  cleaned: 0  # reduced to a few components, or an artefact's direction taken out
  covariance: 0  # the method gets a noise covariance, from a baseline or an empty room

signal:
  rate: 500  # Hz; it must divide dynamics.step_rate
  band: [0.5, 45]  # Hz
  window: 1  # s

split:
  fractions: [0.7, 0.15, 0.15]  # training, validation and test; of subjects, and of each pattern's runs
  held_out_patterns: 0  # share of the patterns whose runs are all kept for the test

model:
  architecture: paper  # or adaptive, deepsif, convdip
  rate: 500  # Hz at which the network sees a window
  blocks: 2  # in the denoiser, and in the null-space estimator
  width: 480
  heads: 4  # of Kimi Delta Attention
  head_size: 128
  attention_size: 128  # of the gated attention unit's queries and keys
  denoiser: true  # this and the next three switch off parts of the paper's model, for its ablations
  null_space_estimator: true
  denoising_loss: true
  null_space_loss: true
  adaptive:  # the sizes of that architecture, and switches for its ablations
    survey_rounds: 3  # over all regions, with one prior for the window
    focus_rounds: 6  # over the candidates, with a prior for each slice
    candidates: 272  # regions, at most; fewer where the survey is sure
    slice: 8  # samples
    slice_width: 32  # features of a region in a slice
    region_width: 64  # features of a region
    region_blocks: 2  # exchanges between regions in a focus round
    places: true  # a learned prior over the cortex
    mirror: true  # links to the other hemisphere
    patch_shapes: true  # the in-step columns follow the sources' shape
    discs: true  # a search over discs of cortex for the strongest sources
    polarity: true  # skewness, relative to the strongest source's
    filters: true  # three learned filters in time
    noise_structure: true  # a variance for each mode and channel
    conductivity: true  # the skull's effect is fitted

train:
  start_from: ""  # a model or a run's folder whose weights are fine-tuned; relative to the current folder
  steps: 2800
  batch: 64  # windows a step, over all processes
  micro_batch: 0  # windows that one process holds at once, for memory and speed; 0 is 64 on a GPU, and 2 to 16 on a CPU
  optimiser: adamw  # or soap, which needs fewer steps for a small network
  learning_rate: 1.0e-4
  schedule: constant  # or cosine, which also warms up over the first 5% of the steps
  weight_decay: 0.01
  clip_norm: 0  # of the gradient; 0 does not clip
  snr_db: [5, 20]  # of white sensor noise within the band, uniform
  template_head: false  # an ablation: train on the template's lead field alone; heads.mistakes must name it
  log_every: 10  # steps
  validate_every: 140  # steps; also after the last
  validation_windows: 1914
  test_windows: 1914  # on which the best model and sLORETA are scored at the end
  save_minutes: 5  # between checkpoints, at most; there is also one at each validation
  timeout: 600  # s of silence after which another process counts as dead
  device: auto  # cpu or cuda; auto takes a GPU if there is one
  precision: auto  # of the paper model's products in training: float32 or bfloat16; auto is bfloat16 on a GPU
  cuda_kernels: false  # the fused KDA kernel on a GPU; off, because it has never run on one
  cuda_graphs: false  # replay each pass as a CUDA graph; likewise

eval:  # of candle-eval; simulated windows also follow scenarios, noise, mismatch, conditions and train.snr_db
  methods: [candle, classical]  # the shipped model, all classical methods, their names, or models as [NAME=]FILE
  estimates: []  # of other tools, as [NAME=]PATH
  reference: ""  # the method against which the others are tested; none means the first
  tune: true  # each baseline's regularisation and threshold; false keeps the defaults and Otsu's rule
  pictures: 2  # samples of each experiment that the report shows on the cortex
  dataset: ""  # whose test split is scored
  tuning_dataset: ""  # on whose validation split to tune; none means the same
  windows: 200  # of each condition, at most 10,000
  tuning_windows: 48  # for each lead field and each set of channels
  # The first of each list makes the main condition. Every other entry makes one more, which differs in just that.
  patterns: [seen, unseen]  # in training, as far as the data set has them; or all
  lead_fields: []  # true, or kinds of heads.mistakes; none means as mismatch says, and if that is true, each stored kind
  channels: [all]  # counts, standard caps or files of positions, within the data set's channels
  stimulation:
    study: ""  # a folder that holds derivatives/epochs
    subjects: ""  # FreeSurfer subjects, for a study without forward solutions; none means the template
    window_ms: 0  # on each side of the pulse; 0 is 2 for Localize-MI and 5 otherwise
  resections: ""  # a table of recordings and masks
