# Does the dose, the price or the "not" survive? Thirty voiced sentences under every kind of stress.
# It needs the `piper` extra.
id: critical-information

corpora:
  sentences: {source: synthetic}

systems:
  whisper-tiny: {provider: whisper, model: openai/whisper-tiny}
  pocketsphinx: {provider: pocketsphinx}

conditions:
  babble:  {stress: noise, profile: babble, snr_db: [20, 10, 5, 0]}
  rustle:  {stress: interstitial, profile: rustling}
  phone:   {stress: telephony}
  hall:    {stress: reverb, rt60_s: 1.2}
  pause:   {stress: pause, duration_ms: 4000}
  fast:    {stress: rate, factor: 1.6}
  talker:  {stress: overlap, path: ../demo/clips/en-austen-0870.flac, snr_db: 5}
  mp3:     {stress: codec, codec: mp3, bitrate_kbps: 16}
  opus:    {stress: codec, codec: opus, bitrate_kbps: 8}
