"""The inputs of the demo, which is what runs where there is no config."""


rule simulate_demo:
    input:
        changes("simulate_demo"),
    output:
        occurrences="resources/demo/occurrences.csv",
        current="resources/demo/current.tif",
        warmer="resources/demo/warmer.tif",
        terrain="resources/demo/terrain.tif",
        sites="resources/demo/sites.csv",
        abundance="resources/demo/abundance.csv",
        samples="resources/demo/samples.csv",
        taxonomy="resources/demo/taxonomy.csv",
    params:
        **step("scripts/simulate_demo.py"),
    threads: 1
    resources: **needs(mem_mb=(4000, 2000), runtime=(60, 20))
    log: "logs/simulate_demo.log"
    conda: ENV
    shell: RUN
