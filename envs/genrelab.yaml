# What the rules' scripts import, for --sdm conda: the dependencies in pyproject.toml but for
# Snakemake, which is already running. The library itself comes from beside the scripts.
channels:
  - conda-forge
dependencies:
  - python >=3.11,<3.14
  - av >=14.2,<19
  - filelock >=3.30
  - jinja2
  - joblib
  - librosa
  - matplotlib-base
  - mido
  - mir_eval
  - music21
  - numba >=0.62,<0.69
  - numpy >=2
  - pandas >=2.2
  - pillow
  - platformdirs
  - pretty_midi
  - psutil
  - pyarrow
  - pydantic >=2.7
  - pyyaml
  - requests
  - scikit-learn >=1.6
  - scipy
  - pysoundfile
  - soxr-python
  - statsmodels
  - threadpoolctl
  - tinytag
  - tqdm
  - urllib3 >=2.2
  - pip
  - pip:
      - midirenderer
      - python-calamine>=0.12
      - vamphost; sys_platform == 'darwin' or (sys_platform == 'linux' and platform_machine == 'x86_64')
