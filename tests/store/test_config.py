import pytest

from optagent import InputError
from optagent.store.config import MAX_CONFIG_BYTES, load_settings
from optagent.store.home import home as home_in_use


def override(home, name, text, encoding="utf-8"):
    (home / "config").mkdir(parents=True, exist_ok=True)
    (home / "config" / name).write_bytes(text.encode(encoding))


@pytest.mark.parametrize(
    ("name", "text", "encoding"),
    [
        ("screener.yaml", "min_volume: 7\n", "utf-8"),
        ("Screener.YML", "# mine\r\n\r\nmin_volume: 7\r\n", "utf-8-sig"),
        ("screener.yaml", "format: 1\nmin_volume: 7", "utf-16"),
    ],
)
def test_an_override_changes_its_own_key_and_no_other(home, name, text, encoding):
    packaged = load_settings().screener
    override(home, name, text, encoding)
    assert load_settings().screener == packaged.model_copy(update={"min_volume": 7})


def test_an_empty_file_changes_nothing(home):
    packaged = load_settings()
    override(home, "screener.yaml", "# nothing yet\n")
    assert load_settings() == packaged


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("screener.yaml", "min_volum: 7", "min_volum: unknown key"),
        ("screener.yaml", "min_volume: lots", "min_volume: should be"),
        ("screener.yaml", "max_spread: .nan", "max_spread"),
        ("screener.yaml", "min_volume: [", "line"),
        ("screener.yaml", "- 7", "key: value"),
        ("screener.yaml", "format: 2", "format 1 only"),
        ("screener.yaml", "min_volume: 7\nmin_volume: 9", "min_volume.*twice"),
        ("screener.yaml", "#" * (MAX_CONFIG_BYTES + 1), "at most 1 MB"),
        ("screner.yaml", "min_volume: 7", "Did you mean screener.yaml"),
    ],
    ids=lambda value: value[:24],
)
def test_a_bad_file_is_named_with_its_fault(home, name, text, message):
    override(home, name, text)
    with pytest.raises(InputError, match=f"{name}.*{message}"):
        load_settings()


def test_two_files_for_one_section_are_refused(home):
    override(home, "screener.yaml", "min_volume: 7")
    override(home, "screener.yml", "min_volume: 9")
    with pytest.raises(InputError, match="keep one"):
        load_settings()


def test_the_home_is_the_variable_then_a_checkouts_data_folder(home, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "data/ledger").mkdir(parents=True)
    assert home_in_use() == home
    monkeypatch.delenv("OPTAGENT_HOME")
    assert home_in_use().resolve() == tmp_path / "data"
    (tmp_path / "data/ledger").rmdir()
    assert home_in_use().name == "optagent"
