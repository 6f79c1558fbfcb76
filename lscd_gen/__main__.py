from lscd_gen.cli import main

main()
