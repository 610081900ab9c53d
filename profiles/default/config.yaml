cores: all
scheduler: greedy
quiet: [host]
# So that the same command resumes after `kill -9`. The workflow holds locks of its own.
nolock: true
rerun-incomplete: true
# Not `code`, which goes by a script's mtime. Each rule's params hold a digest of its code instead.
rerun-triggers: [mtime, params, input, software-env]
