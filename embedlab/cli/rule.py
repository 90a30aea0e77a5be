"""`embedlab rule`, apart from the other commands so that a plain N loads no heavy library."""

from argparse import Namespace

from embedlab.base.errors import EmbedlabError
from embedlab.cli.output import CommandOutput, show_progress_bar
from embedlab.dimension.rule import compute_rule_dim, solve_exact_dim, suggest_dim


def run_rule_command(arguments: Namespace) -> CommandOutput:
    if arguments.corpus is not None:
        return _describe_corpus(arguments.corpus, arguments.test, arguments.weight)
    if arguments.test:
        raise EmbedlabError("--test needs a corpus: embedlab rule --corpus NAME --test")
    return _describe_size(arguments.size)


def _describe_size(size: int) -> CommandOutput:
    data = {"size": size, "rule": compute_rule_dim(size), "exact": solve_exact_dim(size), "dim": suggest_dim(size)}
    return data, (
        f"N = {size:,}: 8.33 ln N = {data['rule']:.1f}, so the rule says {data['dim']}. "
        f"The exact root is {data['exact']:.1f}."
    )


def _describe_corpus(name: str, test: bool, weight: float) -> CommandOutput:
    from embedlab.api.studies import run_planned_study
    from embedlab.ingest.corpora import open_corpus
    from embedlab.studies.predictions import plan_prediction
    from embedlab.studies.rule_test.study import RuleTest
    from embedlab.workspace.workspace import Workspace

    workspace = Workspace()
    with show_progress_bar() as progress:
        corpus = open_corpus(workspace, name, progress)
        data, text = _describe_size(corpus.vocabulary)
        prediction = run_planned_study(workspace, plan_prediction(workspace, corpus, weight=weight), progress)
        data[prediction.study.name], text = prediction.dim, f"{text} {prediction}"
        if not test:
            return data, text
        result = run_planned_study(workspace, RuleTest.plan(workspace, corpus), progress)
    return data | result.to_dict(), f"{text}\n\n{result.format_text()}"
