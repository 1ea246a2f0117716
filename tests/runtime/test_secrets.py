"""Where Variables and Connections come from, and where secrets must not go."""

import json

SECRETS = ("hunter2-is-long", "stored-and-secret", "second line of the key", "by-hand-secret", 'qu"ote\\d-secret')


def test_the_order_of_lookup_is_airflows(world):
    for key in ("region", "tier", "owner"):
        world.store_variable(key, "from-the-store")
    ended = world.run("""
        @task
        def reads():
            Variable.set("written", {"a": 1}, serialize_json=True)
            found = [Variable.get(key, "unset") for key in ("region", "tier", "owner", "absent")]
            return [*found, Variable.get("written", deserialize_json=True), Connection.get("warehouse").login]
        reads()
    """)
    backend, store = "from-the-backend", "from-the-store"
    assert ended.result("reads") == [backend, backend, store, "unset", {"a": 1}, "loader"]


def test_secrets_are_masked_everywhere(world):
    world.store_variable("api_key", "stored-and-secret")
    world.store_variable("private_key", "-----BEGIN-----\nsecond line of the key\n-----END-----")
    world.store_variable("odd_password", SECRETS[-1])
    ended = world.run("""
        @task
        def leaks():
            import logging
            from airflow.sdk.log import mask_secret
            password = Connection.get("warehouse").password
            mask_secret("by-hand-secret")
            print("printed", password, "by-hand-secret", Variable.get("private_key"))
            print({"odd": Variable.get("odd_password")}, file=sys.stderr)
            logging.getLogger("mine").info("logged %s %s", password, Variable.get("odd_password"))
            print("setting", os.environ["AIRFLOW__CORE__FERNET_KEY"])
            subprocess.run(["echo", "echoed", password])
            raise ValueError(f"cannot log in with {password}")
        leaks()
        BashOperator(task_id="templated", bash_command="echo key={{ var.value.api_key }}", do_xcom_push=False)
    """)
    failure = ended["leaks"]
    shown = "\n".join([ended.log("leaks"), ended.log("templated"), failure.error, failure.reason.detail])
    for secret in SECRETS:
        assert json.dumps(secret)[1:-1] not in shown
    assert "d-secret" not in shown
    for masked in (
        "printed *** ***",
        "logged *** ***",
        "echoed ***",
        "cannot log in with ***",
        "key=***",
        "setting ***",
    ):
        assert masked in shown
    assert ended.rendered("templated")["bash_command"] == "echo key=***"


def test_a_copy_of_the_masker_such_as_openlineages_knows_a_secret_that_is_read_later(world):
    world.store_variable("api_key", "stored-and-secret")
    ended = world.run("""
        @task
        def redacts():
            from airflow.sdk._shared.secrets_masker import SecretsMasker, _secrets_masker

            copy = SecretsMasker()
            copy.patterns, copy.replacer = _secrets_masker().patterns, _secrets_masker().replacer
            return copy.redact("refused " + Variable.get("api_key")) == "refused ***"
        redacts()
    """)
    assert ended.result("redacts") is True


def test_a_secret_that_a_task_sets_is_masked_in_its_last_words(world):
    ended = world.run("""
        @task
        def dies():
            Variable.set("fresh_token", "just made/up")
            print("last words just+made%2Fup", file=sys.stderr)
            os._exit(3)
        dies()
    """)
    assert ended["dies"].error == "last words ***"


def test_a_known_secret_is_masked_in_what_describes_a_dag(world):
    options = """doc_md=f"Log in with {os.environ['AIRFLOW_CONN_WAREHOUSE']} or password=yours." """
    about = world.load("EmptyOperator(task_id='only')", options=options).spec.about
    assert about.doc_md == "Log in with postgres://loader:***@db.invalid/sales or password=yours."


def test_a_task_has_neither_our_credentials_nor_airflows_database(world):
    ended = world.run("""
        @task
        def environment():
            return [name for name, value in os.environ.items() if "not-for-tasks" in value]

        @task
        def queries():
            from airflow.utils.session import create_session
            with create_session():
                pass
        environment(), queries()
    """)
    assert ended.result("environment") == []
    assert "not allowed" in ended["queries"].error
    assert not list(world.store.settings.home.glob("airflow/*.db"))
