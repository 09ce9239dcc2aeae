from pathlib import Path


def main(models: list[Path], summary: Path):
    summary.write_text("".join(path.read_text() for path in models))
