from evipath.cli import run

run()
