"""What the Snakefile and its entry scripts need. Nothing here imports Snakemake."""
