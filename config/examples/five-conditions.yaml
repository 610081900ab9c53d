# English that is clean, noisy, spoken by several people and accented; and other languages.
# `noisy` and `accents` need a download of your own. Until then, the report shows them as failed.
id: five-conditions

corpora:
  clean:     {source: librispeech, source_split: dev-clean, clips_per_language: 50}
  noisy:     {source: chime-6, path: downloads/chime-6, clips_per_language: 50}
  meetings:  {source: ami, clips_per_language: 50}
  accents:   {source: l2-arctic, path: downloads/l2arctic_release_v5.0.zip, clips_per_language: 96}
  languages: {source: fleurs, languages: [de, es, fr, hi, ja], clips_per_language: 50}

systems:
  whisper-base:  {provider: whisper, model: openai/whisper-base}
  whisper-small: {provider: whisper, model: openai/whisper-small}
  sphinx:        {provider: pocketsphinx}

slices: [accent]
