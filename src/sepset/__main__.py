from sepset.cli.app import main

main()
