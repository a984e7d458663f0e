from elva.cli.main import main

main(prog_name="elva")
