from diarisk.cli import main

main()
