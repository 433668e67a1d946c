"""casuist learn"""

import typer

import casuist
from casuist.cli.options import DomainName, described
from casuist.i18n import _


@described(_("Learn from a domain's cases how to compare them."))
def learn(context: typer.Context, name: DomainName) -> None:
    from casuist.cli.printing import print_text, show_progress
    from casuist.cli.views.blocks import print_blocks
    from casuist.summaries.learning import describe_learned

    domain = casuist.load(name, context.obj)
    with show_progress(_("Learning")) as progress:
        domain.learn(progress)
    print_blocks(describe_learned(domain))
    directories = domain.knowledge.directories
    output_path = directories.knowledge if domain.knowledge.trained else directories.learned_file
    print_text(_("Written to {file}", file=output_path))
