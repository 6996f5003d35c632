from evipath.cli import main

main()
