import typer

from benchmarks import conversion, essays, fallacies, kialo, microtexts, paragraphs, speed

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
app.command("microtexts")(microtexts.main)
app.command("essays")(essays.main)
app.command("kialo")(kialo.main)
app.command("fallacies")(fallacies.main)
app.command("paragraphs")(paragraphs.main)
app.command("speed")(speed.main)
app.command("conversion")(conversion.main)
app()
