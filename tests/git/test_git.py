from mam_invoke.git.command import clean_environment


def test_gits_repository_variables_are_unset_but_not_the_users_settings(world, monkeypatch):
    names = set(world.git("rev-parse", "--local-env-vars").split())
    for name in names:
        monkeypatch.setenv(name, "x")
    settings = {"GIT_CONFIG_PARAMETERS", "GIT_CONFIG_COUNT"}
    assert names & set(clean_environment()) == names & settings
