from penumbra.cli import main

main()
