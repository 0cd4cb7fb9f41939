"""A page's controls: its fields, its buttons and its messages."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import solara
from mesa.visualization.utils import update_counter

from lexicon_abm.app.fields import Fields, Upload, in_page_words
from lexicon_abm.app.player import SPEEDS, Player


@solara.component
def Controls(player: Player) -> Any:
    def receive(edit: Mapping[str, Any], buffers: Sequence[bytes] = ()) -> None:
        entry: Any = str(edit["text"])
        if edit.get("is_file") and entry:
            entry = Upload(entry, bytes(buffers[0]) if buffers else None)
        (player.answer if edit.get("is_answer") else player.edit)(edit["name"], entry)

    (run, _, refusal), value = player.shown.value, player.value
    fields = player.form.fields(value, run, refusal.named if refusal else ())
    return Fields(
        fields=[
            field._asdict() | {"is_set": bool(field.name in value and field.text)}
            for field in fields
        ],
        refusal=refusal and refusal._asdict(),
        answers=player.answers.value,
        event_edit=receive,
        event_typing=player.is_typing.set,
        event_retry=lambda *_: player.reset(),
    )


def small_button(label: str, press: Callable[[], object], **more: Any) -> Any:
    return solara.Button(label, press, text=True, small=True, **more)


def _notice(kind: str, parts: list[Any]) -> Any:
    # Without a key, it would reuse the widget of a notice that has gone, and briefly show twice.
    return solara.Div(parts, classes=[f"lexicon-{kind}"]).key(kind)


@solara.component
def Notices(player: Player) -> Any:
    """What the page is waiting for, what went wrong, and what had no effect."""
    run, work, notices = player.run, player.work.value, []
    if work:
        bar = solara.ProgressLinear(True if work.share is None else 100 * work.share)
        parts = [solara.Text(work.text + ("" if work.share is None else f" {work.share:.0%}"))]
        if work.can_cancel:
            parts.append(small_button("Cancel", player.cancel))
        notices.append(_notice("waiting", [*parts, bar]))
    if player.problem.value:
        notices.append(_notice("problem", [player.problem.value]))
    has_unapplied_edits = player.has_unapplied_edits if run else player.shown.value.refusal
    if has_unapplied_edits and player.is_answered and not work:
        said = "What you see is from before your changes." if run else "Nothing runs yet."
        parts = [solara.Text(said), small_button("Undo changes", player.undo)]
        notices.append(_notice("apart", parts))
    if notes := " ".join([player.remark.value, *(run.notes if run else ())]).strip():
        notes = in_page_words(notes, player.form.labels)
        notices.append(_notice("notes", [notes]))
    return solara.Div(notices, classes=["lexicon-notices"])


def is_ready(player: Player) -> bool:
    """Whether a run can go on, or is about to be replaced. The caller is redrawn at each step."""
    update_counter.get()
    run = player.run
    return bool(
        run and (player.is_typing.value or (run.model.running and not player.problem.value))
    )


@solara.component
def Download(
    player: Player, label: str, filename: str, what: Callable[[Any], str], ready: bool = True
) -> Any:
    content = solara.use_memo(lambda: lambda: player.read(what), [what])
    is_off = not (player.run and ready)
    look = {"icon_name": "mdi-download", "text": True, "classes": ["lexicon-saves"]}
    button = solara.Button(label, disabled=is_off, **look)
    return button if is_off else solara.FileDownload(content, filename, children=[button])


@solara.component
def _Buttons(player: Player, playing: bool, ready: bool) -> Any:
    how = ("Pause", player.pause, "mdi-pause") if playing else ("Play", player.play, "mdi-play")
    play = solara.Button(*how, color="primary", disabled=not (ready or playing))
    step = solara.Button("Step", player.step, disabled=playing or not ready)
    return solara.Div([play, step], classes=["lexicon-row"])


@solara.component
def _Transport(player: Player) -> Any:
    return _Buttons(player, player.playing.value, is_ready(player))


def toolbar(
    player: Player,
    downloads: Mapping[str, tuple[str, Callable[[Any], str]]],
    buttons: Sequence[Any] = (),
) -> Any:
    """Play and Step, or other buttons; then Reset, the speed, and downloads by label."""
    speed = [] if buttons else [solara.SliderInt("Speed", player.speed, 1, len(SPEEDS))]
    return solara.Div(
        [
            *(buttons or [_Transport(player)]),
            solara.Button("Reset", player.reset),
            solara.Div(speed, classes=["lexicon-speed"]),
            *(Download(player, label, *how) for label, how in downloads.items()),
        ],
        classes=["lexicon-row", "lexicon-toolbar"],
    )
