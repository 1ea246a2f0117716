from verdag.cli.main import main

main()
