# A first look at all 99 languages: 20 clips each, some 7 hours of audio.
# Twenty clips show where a system fails outright. They seldom separate two good ones.
id: all-languages

corpora:
  fleurs:      {source: fleurs, languages: all}
  openslr:     {source: openslr, languages: [eu, si, su, bo]}
  omnilingual: {source: omnilingual, languages: [haw, yi, sq, mg]}
  ml-superb:   {source: ml-superb, languages: [ba, br, nn, tt]}
  faroese:     {source: ravnursson}
  latin:       {source: latin-audio}
  haitian:
    source: huggingface
    language: ht
    # That this commit belongs to this copy of the corpus is unconfirmed.
    dataset: Frostie08/cmu_haitian_creole_speech
    revision: 4569351079203f9188abf62f8c7a2371930df35f
    id_column: audio_id
    # Its `speaker_id` repeats the utterance's, whose leading letters seem to name the speaker.
    speaker_column: audio_id
    speaker_pattern: "^[A-Za-z]+"
    licence: Carnegie Mellon University's permissive licence (2010)
    credit: Haitian Creole speech, by Carnegie Mellon University's Language Technologies Institute.
    caveats: [Speakers are guessed from the utterances' ids.]
  sanskrit:
    source: huggingface
    language: sa
    dataset: prathoshap/sushrota-sanskrit-asr-data
    revision: 9ea73b50734901a5fabbb98233e062a05d1b71f0
    duration_column: duration
    # The other rows include synthetic speech.
    where: {source: [scholar, recitation_corpus]}
    licence: CC BY 4.0
    caveats: ["It includes recitation, and names no speakers."]
  # Download Turkmen from Mozilla Data Collective. Until then, the report shows it as failed.
  turkmen: {source: common-voice, language: tk, path: downloads/common-voice}

systems:
  whisper-base:  {provider: whisper, model: openai/whisper-base}
  whisper-small: {provider: whisper, model: openai/whisper-small}
