# The paper's protocol. The defaults are already its dynamics, model and training; docs/simulation.md says
# which choices are ours. Give the folder that holds the three inputs: --set data=FOLDER.
data: data
heads:
  count: 1113  # synthetic, unless heads.subjects names real ones
  atlas: atlases/lh.nmm_994.annot
  mistakes: [template]  # for the ablation train.template_head
sources:
  count: 800
  maps: maps/neuroquery
dynamics:
  connectome: connectomes/connectivity_998.zip
