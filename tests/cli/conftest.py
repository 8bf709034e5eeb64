import json

import pytest

from tileviz.cli.main import main


@pytest.fixture
def run(capsys):
    """Run a command that must succeed, and return its output, parsed if it is JSON."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        output = capsys.readouterr()
        assert status == 0, output.err
        return json.loads(output.out) if "--json" in arguments else output.out

    return run
