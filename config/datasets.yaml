# What is known of each published source: its pin, its languages, and what the report says of it.
# `languages` maps our tags to the publisher's names, and `splits` a study's role to its default split.
fleurs:
  dataset: google/fleurs
  revision: 70bb2e84b976b7e960aa89f1c648e09c59f894dd
  licence: CC BY 4.0
  credit: FLEURS, by Conneau et al. (2022), Google. Its sentences are from FLoRes (CC BY-SA 4.0).
  caveats:
    - Sentences from Wikipedia, read aloud, in one regional variety of each language.
    - It names no speakers, so a sample may repeat a voice and speakers cannot be kept apart.
    - It is widely trained on. Overlap with a system's training data is unknown.
  splits: {development: dev, validation: dev, holdout: test, test: test}
  languages: {
    af: af_za, am: am_et, ar: ar_eg, as: as_in, az: az_az, be: be_by, bg: bg_bg, bn: bn_in,
    bs: bs_ba, ca: ca_es, cs: cs_cz, cy: cy_gb, da: da_dk, de: de_de, el: el_gr, en: en_us,
    es: es_419, et: et_ee, fa: fa_ir, fi: fi_fi, fr: fr_fr, gl: gl_es, gu: gu_in, ha: ha_ng,
    he: he_il, hi: hi_in, hr: hr_hr, hu: hu_hu, hy: hy_am, id: id_id, is: is_is, it: it_it,
    ja: ja_jp, jv: jv_id, ka: ka_ge, kk: kk_kz, km: km_kh, kn: kn_in, ko: ko_kr, lb: lb_lu,
    ln: ln_cd, lo: lo_la, lt: lt_lt, lv: lv_lv, mi: mi_nz, mk: mk_mk, ml: ml_in, mn: mn_mn,
    mr: mr_in, ms: ms_my, mt: mt_mt, my: my_mm, ne: ne_np, nl: nl_nl, no: nb_no, oc: oc_fr,
    pa: pa_in, pl: pl_pl, ps: ps_af, pt: pt_br, ro: ro_ro, ru: ru_ru, sd: sd_in, sk: sk_sk,
    sl: sl_si, sn: sn_zw, so: so_so, sr: sr_rs, sv: sv_se, sw: sw_ke, ta: ta_in, te: te_in,
    tg: tg_tj, th: th_th, tl: fil_ph, tr: tr_tr, uk: uk_ua, ur: ur_pk, uz: uz_uz, vi: vi_vn,
    yo: yo_ng, zh: cmn_hans_cn
  }

openslr:
  dataset: openslr
  revision: unversioned
  url: https://www.openslr.org
  domains: &openslr [openslr.org, openslr.trmal.net, openslr.elda.org, openslr.magicdatatech.com]
  licence: CC BY-SA 4.0
  caveats:
    - Read speech. Overlap with a system's training data is unknown.
  splits: {development: train, validation: train, holdout: train}
  languages: {eu: "76", si: "52", su: "36", bo: "158"}
  varieties:
    eu:
      credit: OpenSLR 76, by Kjartansson et al. (2020), Google.
      caveats: ["Speakers are inferred from file names, and are unverified."]
    si: {credit: "OpenSLR 52, by Kjartansson et al. (2018), Google."}
    su: {credit: "OpenSLR 36, by Kjartansson et al. (2018), Google."}
    bo:
      licence: CC BY 4.0
      credit: NICT-Tib1 (OpenSLR 158), by Soky, Gong and Li (2022).
      caveats:
        - News in the Lhasa dialect, from 20 speakers.
        - Tibetan puts no spaces between words, so read its CER beside its WER.

omnilingual:
  dataset: facebook/omnilingual-asr-corpus
  revision: 8648ba8946377697b427ae952076e49fc0e5e44d
  licence: CC BY 4.0
  credit: Omnilingual ASR corpus, by Meta's Omnilingual ASR team (2025).
  caveats:
    - Long spontaneous answers from very few speakers.
    - Meta's Omnilingual models were trained on this corpus. For other systems, overlap is unknown.
  splits: {development: train, validation: dev, holdout: test, test: test}
  languages: {haw: haw_Latn, yi: ydd_Hebr, sq: aln_Latn, mg: plt_Latn}
  varieties:
    yi: {caveats: [This is Eastern Yiddish.]}
    sq: {caveats: ["This is Gheg, not the standard Albanian, which is based on Tosk."]}
    mg: {caveats: [This is Plateau Malagasy.]}

ml-superb:
  dataset: espnet/ml_superb_hf
  revision: 5a0634ecdbffdc99d8b55eb2b2486f3deb89691c
  licence: that of each source corpus; these four languages are from Common Voice (CC0)
  credit: ML-SUPERB 2.0, by Shi et al. (2024), from Mozilla Common Voice's contributors.
  caveats:
    - Short read sentences. It names no speakers, so a sample may repeat a voice.
    - Common Voice is widely trained on. Overlap with a system's training data is unknown.
  splits: {development: dev, validation: dev, holdout: dev}
  languages: {ba: bak, br: bre, nn: nno, tt: tat}

ravnursson:
  dataset: carlosdanielhernandezmena/ravnursson_asr
  revision: 03665210706cf1f49b068b3c1188942484964b05
  licence: CC BY 4.0
  credit: Ravnursson, by Carlos Daniel Hernández Mena and Annika Simonsen (2022).
  caveats:
    - Read speech. Speakers are grouped by the start of their ids, and are unverified.
    - Faroese models are often trained on it. Overlap with a system's training data is unknown.
  splits: {development: validation, validation: validation, holdout: test, test: test}
  languages: {fo: ravnursson_asr}

latin-audio:
  dataset: Ken-Z/Latin-Audio
  revision: 6268020076fce4943a2dae04b45b67d6c94518b3
  licence: CC BY 4.0
  credit: Vox Classica (Latin-Audio), published by Ken-Z.
  caveats:
    - Classical Latin, read aloud. Speakers are as published, and are unverified.
    - Macrons were added by machine, and a system that omits one loses the whole word.
    - Overlap with a system's training data is unknown.
  splits: {development: train, validation: train, holdout: train}
  languages: {la: la}

huggingface:
  revision: main
  caveats: &unknown ["Speakers are as published, and overlap with a system's training data is unknown."]
  splits: {development: train, validation: validation, holdout: test, test: test}

catalog:
  caveats: *unknown

librispeech:
  dataset: librispeech
  revision: openslr-12
  url: https://www.openslr.org
  domains: *openslr
  licence: CC BY 4.0
  credit: LibriSpeech, by Panayotov, Chen, Povey and Khudanpur (2015).
  caveats:
    - Audiobooks, mostly in American English. Its `other` splits are harder speech, not added noise.
    - Most English systems were trained on LibriSpeech or on the audiobooks behind it.
  splits: {development: dev-clean, validation: dev-clean, holdout: test-clean, test: test-clean}
  languages: {en: en}
  sha256:
    dev-clean.tar.gz: 76f87d090650617fca0cac8f88b9416e0ebf80350acb97b343a85fa903728ab3
    dev-other.tar.gz: 12661c48e8c3fe1de2c1caa4c3e135193bfb1811584f11f569dd12645aa84365
    test-clean.tar.gz: 39fde525e59672dc6d1551919b1478f724438a95aa55f874b576be21967e6c23
    test-other.tar.gz: d09c181bba5cf717b3dee7d4d592af11a3ee3a09e08ae025c5506f6ebe961c29

ami:
  dataset: ami
  revision: 1.6.2
  url: https://groups.inf.ed.ac.uk/ami
  licence: CC BY 4.0
  credit: The AMI Meeting Corpus, by Carletta et al. (2005).
  caveats:
    - Meetings on mixed headsets, with many non-native speakers. Fillers and fragments are written out.
    - Where people speak at once, the reference gives their turns in the order that they began.
    - Word times are forced alignments. Overlap with a system's training data is unknown.
  splits: {development: dev, validation: dev, holdout: test, test: test}
  languages: {en: en}
  sha256:
    ami_public_manual_1.6.2.zip: b56e5babb2496b8795deeeda7e71178d7fbc9963f94276cf2a3f4b56ebbc9f9d
    EN2001a.Mix-Headset.wav: 81e06be816e9d94d0bee410bef1b158b2cdfba8e2b80f44a6e62cf6b9fd780f9
    EN2001b.Mix-Headset.wav: 1db444de2d5b2eaa73d1831bff84ae97b9d73cc286c51cf6c8c588ca44d41296
    EN2002a.Mix-Headset.wav: a15017d0d3c871866971ee178052a0ce3a7e44d6fbf89fc23dcab326511b65f5
    ES2004a.Mix-Headset.wav: 3e2560b19bee6952c7c7ce041b0f1ea8a7ea9468044c4eea79d2a2c67e24ab0f
    ES2011a.Mix-Headset.wav: 130bc4218891a5b4cdbedcd716c94cd062f6ea13b2c19b77fe9d82e4023e1c78
    IS1008a.Mix-Headset.wav: 75ae8796ca2177fa0c77055de2fe2f95325b412dc7152a9b32c76c9884a3d382
    IS1009a.Mix-Headset.wav: 6eb5a0ede0d9e72794f976ce7bea5b78133eae969f99b4c5418b43c2468d25b1
    TS3003a.Mix-Headset.wav: b6ce59ff735c234afdd94b13744aa26f6785af746170543fd03b33160e920a6d

common-voice:
  dataset: common-voice
  url: https://mozilladatacollective.com
  licence: CC0; its distributor's terms forbid re-hosting it and identifying its speakers
  credit: Mozilla Common Voice and its contributors; Ardila et al. (2020).
  caveats:
    - Short read sentences. A speaker is an account, and is unverified.
    - Splits are redrawn for each release, and it is widely trained on. Overlap is likely but unknown.
  splits: {development: dev, validation: dev, holdout: test, test: test}
  # Any other language of a download works too.
  languages: {tk: tk}

l2-arctic:
  dataset: l2-arctic
  url: https://psi.engr.tamu.edu/l2-arctic-corpus/
  licence: CC BY-NC 4.0
  credit: L2-ARCTIC, by Zhao et al. (2018), Texas A&M University and Iowa State University.
  caveats:
    - Four speakers for each of six first languages, who all read the same sentences.
    - Overlap with a system's training data is unknown.
  languages: {en: en}

speech-accent-archive:
  dataset: speech-accent-archive
  url: https://accent.gmu.edu
  licence: CC BY-NC-SA
  credit: The Speech Accent Archive, by Steven Weinberger, George Mason University.
  caveats:
    - Everyone reads one paragraph, which systems may know by heart. Overlap is likely but unknown.
    - The reference is that prompt, so a reader's slips count as the system's errors.
  languages: {en: en}

chime-6:
  dataset: chime-6
  url: https://www.openslr.org/150/
  domains: *openslr
  licence: CC BY-SA 4.0
  credit: CHiME-6, by Watanabe et al. (2020), on the recordings of Barker et al. (2018).
  caveats:
    - Dinner parties on one distant microphone. Each split has two parties of four people.
    - Where people speak at once, the reference gives their turns in the order that they began.
    - Overlap with a system's training data is unknown.
  splits: {development: dev, validation: dev, holdout: eval, test: eval}
  languages: {en: en}

video:
  dataset: video
  url: https://www.youtube.com
  licence: each creator's own; check it, and the site's terms, before you fetch or share
  caveats:
    - Creators' captions are often edited or loosely timed. A channel stands in for its speakers.
    - Web video is widely trained on. Overlap with a system's training data is unknown.
