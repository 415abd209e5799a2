from council_tui.settings.lineup import COUNCILS
from council_tui.settings.memory import recall
from tests.driving import SMALL, seat, using


def labels(user):
    return [each.label for each in user.app.controller.lineup.seats]


async def test_the_picker_adds_several_listed_models_and_no_embedding_model(server):
    server.add_model("qwen2.5:7b")
    server.add_model("nomic-embed", capabilities=("embedding",))
    async with using("m1") as user:
        await user.press("ctrl+r", "a")
        await user.sees("ollama/qwen2.5:7b")
        assert "nomic" not in user.screen
        await user.press(*"qwn7", "space", *"m3", "space", "enter")
        await user.until(lambda: labels(user) == ["m1", "qwen2.5:7b", "m3"])


async def test_a_model_that_no_list_has_can_be_typed(server):
    async with using("m1") as user:
        await user.send("/add")
        await user.sees("Add seats")
        await user.send("ollama/rare:1b")
        await user.sees("● rare:1b", "not on its host")


async def test_seats_are_reordered_duplicated_switched_off_removed_and_restored(server):
    async with using("m1", "m2", "m3", size=SMALL) as user:
        await user.press("ctrl+r", "J")
        assert labels(user) == ["m2", "m1", "m3"]
        await user.press("d")
        assert labels(user) == ["m2", "m1", "m1 (2)", "m3"]
        await user.press("down", "x")
        assert labels(user) == ["m2", "m1", "m1 (2)"]
        await user.press("u", "home", "space", "escape")
        await user.ask("Go")
    assert [chat.model for chat in server.chats] == ["m1", "m1", "m3"]


async def test_the_editor_sends_only_the_options_that_were_set_and_refuses_bad_ones(server):
    async with using("m1") as user:
        await user.press("ctrl+r", "e")
        await user.sees("Edit m1")
        await user.press(*"Hot", *["down"] * 4, "9", "enter")
        await user.sees("temperature must be between 0 and 2")
        await user.press("home", "1", ".", "enter")
        await user.sees("● Hot", "temp 1.9")
        await user.press("escape")
        await user.ask("Go")
    assert set(server.chats[0].body["options"]) == {"temperature", "num_ctx", "num_predict"}


async def test_a_ready_persona_names_the_seat_and_ends_its_prompt(server):
    async with using("m1") as user:
        await user.press("ctrl+r", "p")
        await user.sees("Sceptic")
        await user.send("scep")
        await user.sees("● Sceptic")
        await user.press("escape")
        await user.ask("Go")
    assert server.chats[0].text.endswith("would most likely go wrong.")


async def test_the_roster_mode_and_theme_are_remembered(server):
    async with using("m1") as user:
        await user.send("/add ollama/m2")
        await user.press("ctrl+t")
        await user.send("/theme light")
    async with using() as user:
        await user.sees("[Conductor]", "● m1", "● m2")
        assert user.app.theme == "light"


async def test_seats_given_for_one_start_do_not_replace_the_remembered_roster(server):
    async with using(seat("m1", persona="Long worked on")) as user:
        await user.ask("Go")
    async with using("m2") as user:
        await user.press("ctrl+t")
        await user.ask("Go")
    assert [each.persona for each in recall().lineup.seats] == ["Long worked on"]


async def test_a_council_is_saved_with_its_options_and_loaded(server):
    async with using("m1", seat("m2", seed=3), mode="debate") as user:
        await user.press("f2")
        await user.sees("Most rounds")
        await user.send("7")
        await user.send("/save mine")
        await user.sees("Saved to")
    assert COUNCILS.load("mine").rounds == 7
    async with using("m5") as user:
        await user.send("/load")
        await user.sees("Debate · m1, m2")
        await user.send("mine")
        await user.sees("[Debate]", "● m1", "seed 3")


async def test_loading_a_council_never_switches_safe_mode_off(server):
    COUNCILS.folder.mkdir(parents=True)
    COUNCILS.path_for("lax").write_text('safe = false\nseats = ["ollama/m2"]')
    async with using("m1", safe=True) as user:
        await user.send("/load lax")
        await user.ask("Go")
        assert user.exchange.job.safe
