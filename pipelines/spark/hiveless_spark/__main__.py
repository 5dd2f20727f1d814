from .cli import launch, run_program

run_program(launch)
