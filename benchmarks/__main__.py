import typer

from benchmarks import (
    casa,
    commands,
    conversion,
    essays,
    fallacies,
    growth,
    judging,
    kialo,
    length,
    loop,
    memory,
    microtexts,
    paragraphs,
    precision,
    signals,
    speed,
    waiting,
)

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("microtexts")(microtexts.main)
app.command("essays")(essays.main)
app.command("kialo")(kialo.main)
app.command("fallacies")(fallacies.main)
app.command("signals")(signals.main)
app.command("casa")(casa.main)
app.command("write-sheet")(judging.write_sheet)
app.command("score-sheet")(judging.score_sheet)
app.command("paragraphs")(paragraphs.main)
app.command("loop")(loop.main)
app.command("speed")(speed.labels)
app.command("speed-casa")(speed.casa)
app.command("speed-training")(speed.training)
app.command("precision")(precision.main)
app.command("conversion")(conversion.main)
app.command("unprepared")(waiting.unprepared)
app.command("prepared")(waiting.prepared)
app.command("commands")(commands.main)
app.command("tasks")(growth.main)
app.command("length")(length.main)
app.command("memory")(memory.main)
app()
