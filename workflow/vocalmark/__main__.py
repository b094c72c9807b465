from vocalmark.cli import main

main()
