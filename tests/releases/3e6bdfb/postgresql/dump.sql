--
-- PostgreSQL database dump
--



SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;

SET default_tablespace = '';

SET default_table_access_method = heap;

--
-- Name: account; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.account (
    name text NOT NULL,
    role text NOT NULL,
    password_hash text NOT NULL,
    stamp text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: alias_asset; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alias_asset (
    alias_key bigint NOT NULL,
    asset_key bigint NOT NULL
);


--
-- Name: alias_event; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.alias_event (
    alias_key bigint NOT NULL,
    event_key bigint NOT NULL
);


--
-- Name: asset; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asset (
    key bigint NOT NULL,
    identity text NOT NULL,
    name text NOT NULL,
    uri text NOT NULL,
    "group" text NOT NULL,
    extra text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL
);


--
-- Name: asset_alias; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asset_alias (
    key bigint NOT NULL,
    name text NOT NULL
);


--
-- Name: asset_alias_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.asset_alias_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: asset_alias_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.asset_alias_key_seq OWNED BY public.asset_alias.key;


--
-- Name: asset_event; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asset_event (
    key bigint NOT NULL,
    asset_key bigint NOT NULL,
    extra text NOT NULL,
    source_dag_id text,
    source_run_id text,
    source_task_id text,
    source_map_index integer NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: asset_event_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.asset_event_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: asset_event_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.asset_event_key_seq OWNED BY public.asset_event.key;


--
-- Name: asset_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.asset_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: asset_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.asset_key_seq OWNED BY public.asset.key;


--
-- Name: asset_reference; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asset_reference (
    key bigint NOT NULL,
    dag_id text NOT NULL,
    role text NOT NULL,
    task_id text,
    is_alias boolean NOT NULL,
    name text,
    uri text,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: asset_reference_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.asset_reference_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: asset_reference_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.asset_reference_key_seq OWNED BY public.asset_reference.key;


--
-- Name: asset_state; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.asset_state (
    identity text NOT NULL,
    standalone boolean NOT NULL,
    key text NOT NULL,
    value text,
    updated_at timestamp with time zone NOT NULL
);


--
-- Name: backfill; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.backfill (
    key bigint NOT NULL,
    dag_id text NOT NULL,
    from_date timestamp with time zone NOT NULL,
    to_date timestamp with time zone NOT NULL,
    conf text NOT NULL,
    is_paused boolean NOT NULL,
    reprocess_behavior text NOT NULL,
    run_backwards boolean NOT NULL,
    on_latest_version boolean NOT NULL,
    max_active_runs integer NOT NULL,
    triggering_user text,
    created_at timestamp with time zone NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    completed_at timestamp with time zone
);


--
-- Name: backfill_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.backfill_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: backfill_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.backfill_key_seq OWNED BY public.backfill.key;


--
-- Name: backfill_slot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.backfill_slot (
    backfill_key bigint NOT NULL,
    "position" integer NOT NULL,
    interval_start timestamp with time zone NOT NULL,
    interval_end timestamp with time zone NOT NULL
);


--
-- Name: busy_agent; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.busy_agent (
    token text NOT NULL,
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    heard_at timestamp with time zone NOT NULL
);


--
-- Name: code_blob; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.code_blob (
    sha256 text NOT NULL,
    deflated bytea NOT NULL
);


--
-- Name: code_snapshot; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.code_snapshot (
    digest text NOT NULL,
    stored_at timestamp with time zone NOT NULL,
    manifest bytea NOT NULL
);


--
-- Name: connection; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.connection (
    conn_id text NOT NULL,
    conn_type text NOT NULL,
    description text,
    host text,
    login text,
    schema text,
    port integer,
    encrypted_password text,
    encrypted_extra text
);


--
-- Name: consumed_event; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.consumed_event (
    run_key bigint NOT NULL,
    event_key bigint NOT NULL
);


--
-- Name: dag; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dag (
    dag_id text NOT NULL,
    version_key bigint NOT NULL,
    is_paused boolean NOT NULL,
    is_stale boolean NOT NULL,
    file text,
    display_name text NOT NULL,
    description text,
    owners text NOT NULL,
    timetable_summary text,
    timetable_description text,
    max_active_runs integer NOT NULL,
    has_asset_schedule boolean NOT NULL,
    asset_condition text,
    parsed_at timestamp with time zone NOT NULL,
    parse_seconds double precision,
    next_logical_date timestamp with time zone,
    next_interval_start timestamp with time zone,
    next_interval_end timestamp with time zone,
    next_run_after timestamp with time zone,
    schedule_hash text,
    last_interval_start timestamp with time zone,
    last_interval_end timestamp with time zone
);


--
-- Name: dag_file; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dag_file (
    file text NOT NULL,
    inputs text NOT NULL,
    dag_ids text NOT NULL,
    reads_outside boolean NOT NULL,
    failed boolean NOT NULL,
    compiled_from text NOT NULL,
    published_from text,
    compiled text NOT NULL
);


--
-- Name: dag_run; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dag_run (
    key bigint NOT NULL,
    uid text NOT NULL,
    dag_id text NOT NULL,
    run_id text NOT NULL,
    version_key bigint NOT NULL,
    standalone boolean NOT NULL,
    run_type text NOT NULL,
    state text NOT NULL,
    state_policy text NOT NULL,
    logical_date timestamp with time zone,
    data_interval_start timestamp with time zone,
    data_interval_end timestamp with time zone,
    run_after timestamp with time zone NOT NULL,
    queued_at timestamp with time zone,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    updated_at timestamp with time zone NOT NULL,
    triggered_by text NOT NULL,
    triggering_user text,
    backfill_id bigint,
    clear_number integer NOT NULL,
    marked_by text,
    timed_out boolean NOT NULL,
    decision text,
    owner text,
    revision bigint NOT NULL,
    note text,
    conf text NOT NULL
);


--
-- Name: dag_run_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dag_run_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dag_run_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dag_run_key_seq OWNED BY public.dag_run.key;


--
-- Name: dag_tag; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dag_tag (
    dag_id text NOT NULL,
    name text NOT NULL
);


--
-- Name: dag_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.dag_version (
    key bigint NOT NULL,
    uid text NOT NULL,
    dag_id text NOT NULL,
    number integer,
    fingerprint text NOT NULL,
    spec_hash text NOT NULL,
    graph_revision text NOT NULL,
    source_sha256 text NOT NULL,
    code text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    contract text,
    spec text NOT NULL,
    source text NOT NULL
);


--
-- Name: dag_version_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.dag_version_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: dag_version_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.dag_version_key_seq OWNED BY public.dag_version.key;


--
-- Name: event_log; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.event_log (
    key bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    event text NOT NULL,
    "user" text,
    dag_id text,
    run_id text,
    task_id text,
    map_index integer,
    try_number integer,
    extra text
);


--
-- Name: event_log_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.event_log_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: event_log_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.event_log_key_seq OWNED BY public.event_log.key;


--
-- Name: favorite; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.favorite (
    "user" text NOT NULL,
    dag_id text NOT NULL
);


--
-- Name: held_update; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.held_update (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    updates text NOT NULL
);


--
-- Name: import_error; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.import_error (
    key bigint NOT NULL,
    file text NOT NULL,
    message text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: import_error_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.import_error_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: import_error_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.import_error_key_seq OWNED BY public.import_error.key;


--
-- Name: inbox; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.inbox (
    key bigint NOT NULL,
    run_key bigint NOT NULL,
    event text NOT NULL
);


--
-- Name: inbox_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.inbox_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: inbox_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.inbox_key_seq OWNED BY public.inbox.key;


--
-- Name: log_piece; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.log_piece (
    log text NOT NULL,
    stop bigint NOT NULL,
    run_key bigint NOT NULL,
    piece_id text NOT NULL,
    lines bytea NOT NULL
);


--
-- Name: notice; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.notice (
    key bigint NOT NULL,
    body text NOT NULL,
    failures integer NOT NULL,
    due_at timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: notice_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.notice_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: notice_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.notice_key_seq OWNED BY public.notice.key;


--
-- Name: owner; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.owner (
    id text NOT NULL,
    serves boolean NOT NULL,
    hostname text NOT NULL,
    pid integer NOT NULL,
    renewed_at timestamp with time zone NOT NULL,
    lease_until timestamp with time zone NOT NULL
);


--
-- Name: pool; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.pool (
    name text NOT NULL,
    slots integer NOT NULL,
    description text,
    include_deferred boolean NOT NULL
);


--
-- Name: queued_event; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.queued_event (
    dag_id text NOT NULL,
    event_key bigint NOT NULL,
    asset_key bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    weighed boolean NOT NULL
);


--
-- Name: rendered_fields; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.rendered_fields (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    fields text NOT NULL
);


--
-- Name: revoked_token; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.revoked_token (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);


--
-- Name: task_instance; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.task_instance (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    state text NOT NULL,
    reason text,
    max_tries integer NOT NULL,
    decision text,
    error text,
    scheduled_at timestamp with time zone,
    queued_at timestamp with time zone,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    duration double precision,
    updated_at timestamp with time zone NOT NULL,
    hostname text,
    pid integer,
    rendered_map_index text,
    token text,
    map_length integer,
    has_result boolean NOT NULL,
    due_at timestamp with time zone,
    reschedules integer NOT NULL,
    first_poke_at timestamp with time zone,
    placements integer NOT NULL,
    deferral text,
    resumption text,
    pool text NOT NULL,
    pool_slots integer NOT NULL,
    queue text NOT NULL,
    operator text,
    operator_class text,
    display_name text,
    claimed_by text,
    heartbeat_at timestamp with time zone,
    note text,
    CONSTRAINT ck_task_instance_state_has_reason CHECK (((state = 'none'::text) OR (reason IS NOT NULL))),
    CONSTRAINT ck_task_instance_token_while_live CHECK (((token IS NOT NULL) = ((state = 'queued'::text) OR (state = 'running'::text) OR (state = 'deferred'::text))))
);


--
-- Name: task_state; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.task_state (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    key text NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    value text NOT NULL
);


--
-- Name: task_try; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.task_try (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    state text NOT NULL,
    reason text,
    max_tries integer NOT NULL,
    decision text,
    error text,
    scheduled_at timestamp with time zone,
    queued_at timestamp with time zone,
    start_date timestamp with time zone,
    end_date timestamp with time zone,
    duration double precision,
    updated_at timestamp with time zone NOT NULL,
    hostname text,
    pid integer,
    rendered_map_index text,
    version_key bigint NOT NULL
);


--
-- Name: variable; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.variable (
    key text NOT NULL,
    encrypted_value text,
    description text
);


--
-- Name: verdag_version; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.verdag_version (
    version_num character varying(32) NOT NULL
);


--
-- Name: verdict; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.verdict (
    key bigint NOT NULL,
    run_key bigint NOT NULL,
    run_state text NOT NULL,
    decision text NOT NULL,
    reasons text NOT NULL,
    created_at timestamp with time zone NOT NULL
);


--
-- Name: verdict_key_seq; Type: SEQUENCE; Schema: public; Owner: -
--

CREATE SEQUENCE public.verdict_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;


--
-- Name: verdict_key_seq; Type: SEQUENCE OWNED BY; Schema: public; Owner: -
--

ALTER SEQUENCE public.verdict_key_seq OWNED BY public.verdict.key;


--
-- Name: xcom; Type: TABLE; Schema: public; Owner: -
--

CREATE TABLE public.xcom (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    key text NOT NULL,
    is_dag_result boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    value text NOT NULL
);


--
-- Name: asset key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset ALTER COLUMN key SET DEFAULT nextval('public.asset_key_seq'::regclass);


--
-- Name: asset_alias key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_alias ALTER COLUMN key SET DEFAULT nextval('public.asset_alias_key_seq'::regclass);


--
-- Name: asset_event key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_event ALTER COLUMN key SET DEFAULT nextval('public.asset_event_key_seq'::regclass);


--
-- Name: asset_reference key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_reference ALTER COLUMN key SET DEFAULT nextval('public.asset_reference_key_seq'::regclass);


--
-- Name: backfill key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backfill ALTER COLUMN key SET DEFAULT nextval('public.backfill_key_seq'::regclass);


--
-- Name: dag_run key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_run ALTER COLUMN key SET DEFAULT nextval('public.dag_run_key_seq'::regclass);


--
-- Name: dag_version key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_version ALTER COLUMN key SET DEFAULT nextval('public.dag_version_key_seq'::regclass);


--
-- Name: event_log key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.event_log ALTER COLUMN key SET DEFAULT nextval('public.event_log_key_seq'::regclass);


--
-- Name: import_error key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.import_error ALTER COLUMN key SET DEFAULT nextval('public.import_error_key_seq'::regclass);


--
-- Name: inbox key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox ALTER COLUMN key SET DEFAULT nextval('public.inbox_key_seq'::regclass);


--
-- Name: notice key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notice ALTER COLUMN key SET DEFAULT nextval('public.notice_key_seq'::regclass);


--
-- Name: verdict key; Type: DEFAULT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdict ALTER COLUMN key SET DEFAULT nextval('public.verdict_key_seq'::regclass);


--
-- Data for Name: account; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.account VALUES ('admin', 'admin', '$argon2id$v=19$m=65536,t=3,p=4$iO6cXo+bur58atDGsv2VGw$rIIcHBwZ5z0PvQ8HrCY6I5jFkdfoYqMzkH5MKrSzcek', '76acada872001759', '2026-12-30 07:50:41.010755+00');
INSERT INTO public.account VALUES ('viewer', 'viewer', '$argon2id$v=19$m=65536,t=3,p=4$Qaa2oWCtpRr0sLfVnDIm7Q$1Z0mAXEKTZWjdoJCEUkhIuGPNd5yRyhOVnXHV9LHFes', 'b8192ae4f22f0025', '2026-12-30 07:50:49.622626+00');
INSERT INTO public.account VALUES ('operator', 'operator', '$argon2id$v=19$m=65536,t=3,p=4$KQP1bum1UbCVXvZYt7dqBw$j/tArh8sX5ZLdmNIBq6STaCZ3e/NJM2RMeSDRLOPFIo', '7e61278679a9f32e', '2026-12-30 07:50:51.000223+00');


--
-- Data for Name: alias_asset; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alias_asset VALUES (1, 4);


--
-- Data for Name: alias_event; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.alias_event VALUES (1, 3);
INSERT INTO public.alias_event VALUES (1, 6);


--
-- Data for Name: asset; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asset VALUES (1, '3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c', 'orders', 'orders', 'asset', '{"unit":"rows"}', '2026-12-30 07:50:37.797827+00', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset VALUES (2, 'b12496a23e8acae72a6f9a79516f3937402aa170360c855260abe7bc6f8b5312', 'raw', 'raw', 'asset', '{}', '2026-12-30 07:50:37.797827+00', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset VALUES (3, '68abf286fd802bc6acf0f6e3e8e0a5f717113ff9e0dcfdddfa95f6916252127a', 'rates', 'rates', 'asset', '{}', '2026-12-30 07:50:37.797827+00', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset VALUES (4, '126607c266c092f6023c61ce37a644e1e56ebaba7328d5a84afee69e9f06c9b1', 'orders_csv', 'orders_csv', 'asset', '{}', '2026-12-30 07:50:54.477436+00', '2026-12-30 07:50:54.477436+00');


--
-- Data for Name: asset_alias; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asset_alias VALUES (1, 'exports');


--
-- Data for Name: asset_event; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asset_event VALUES (1, 2, '{}', 'orders', 'accepted', 'extract', -1, '2026-12-30 07:50:54.477436+00');
INSERT INTO public.asset_event VALUES (2, 1, '{}', 'orders', 'accepted', 'publish', -1, '2026-12-30 07:50:54.477436+00');
INSERT INTO public.asset_event VALUES (3, 4, '{"rows":10}', 'orders', 'accepted', 'publish', -1, '2026-12-30 07:50:54.477436+00');
INSERT INTO public.asset_event VALUES (4, 2, '{}', 'orders', 'cleared', 'extract', -1, '2026-12-30 07:50:58.604379+00');
INSERT INTO public.asset_event VALUES (5, 1, '{}', 'orders', 'cleared', 'publish', -1, '2026-12-30 07:50:58.604379+00');
INSERT INTO public.asset_event VALUES (6, 4, '{"rows":10}', 'orders', 'cleared', 'publish', -1, '2026-12-30 07:50:58.604379+00');


--
-- Data for Name: asset_reference; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asset_reference VALUES (1, 'orders', 'outlet', 'extract', false, 'raw', 'raw', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset_reference VALUES (2, 'orders', 'outlet', 'publish', false, 'orders', 'orders', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset_reference VALUES (3, 'orders', 'outlet', 'publish', true, 'exports', NULL, '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset_reference VALUES (4, 'report', 'schedule', NULL, false, 'orders', 'orders', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset_reference VALUES (5, 'priced', 'schedule', NULL, false, 'orders', 'orders', '2026-12-30 07:50:37.797827+00');
INSERT INTO public.asset_reference VALUES (6, 'priced', 'schedule', NULL, false, 'rates', 'rates', '2026-12-30 07:50:37.797827+00');


--
-- Data for Name: asset_state; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.asset_state VALUES ('3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c', false, 'watermark', '{"day":3}', '2026-12-30 07:50:52.222839+00');


--
-- Data for Name: backfill; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.backfill VALUES (1, 'daily', '2023-01-01 00:00:00+00', '2023-07-21 00:00:00+00', '{}', false, 'none', false, true, 1, 'recorder', '2026-12-30 07:51:08.460459+00', '2026-12-30 07:51:08.460459+00', NULL);


--
-- Data for Name: backfill_slot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.backfill_slot VALUES (1, 200, '2023-07-20 00:00:00+00', '2023-07-20 00:00:00+00');
INSERT INTO public.backfill_slot VALUES (1, 201, '2023-07-21 00:00:00+00', '2023-07-21 00:00:00+00');


--
-- Data for Name: busy_agent; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.busy_agent VALUES ('19932efc4ecf516c023458090cc61ad9', 211, 'running', 1, '2026-12-30 07:51:23.033473+00');
INSERT INTO public.busy_agent VALUES ('1004d6b87d5f1da0dcd2364f981bdb8f', 213, 'work', -1, '2026-12-30 07:51:23.576275+00');
INSERT INTO public.busy_agent VALUES ('a443d98a8a56f3b6d8a2472a1f2458d2', 11, 'work', -1, '2026-12-30 07:51:23.69473+00');


--
-- Data for Name: code_blob; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.code_blob VALUES ('2df8628fb4499552d341fbacad9fdc69edaf50ea8cbce47632d270bed50a30b7', '\x780125cb310a80300c00c0bdaf089974e91f0a8abbf881aa29066d2231e2f7159c6e3a444c0289ad1cfa409706287c10f8961d962ca20e3301d753cd698d88188265be08c65b9c2bf5666a0d4e1b5f7ffd9c4d7792886d7801ca6a1f21');
INSERT INTO public.code_blob VALUES ('3a4dde73e5349c7a782c81161859fa885898b77d9374a44d46db86accc07876c', '\x780175524d6bdc400cbdcfaf10d3436dd81a720de4d09240434a03cddecdd4966dd1f1cc228dd76c4bff7b35fe68b681cec1962de9cd7b4fb2d63e219e0492931f021460a4f643e7a91f12cc037904078c1e9d209068d8446eb13d800b2d784cda39e0a80f8e533f80eb12f2ecb895ca5a6b0c8da7c8099c5c424371ff8cb247894634a6e3388223ee7c9cabc4d4f7c8527d5fee5c013e697c5c1307d88287338664ccc3fde3f1f1f92bdcc10dc0bb4c6767c9d00c2ef49839921c40a28ac942df672132f904e22e927536039cf54e8a41734d6c556c0276c118d362a7caeb017d5b94b706f430a68903d8cfcf5feeebe3c797a7179bad8b52613813c7bd6d88af3d27a6900a9b7f51e8b5fe0a15d0abbdb68f9a8118ec013a3fc97077e409cbe5c675146f68642ad9c04abcceb0b829956de39d087c5b27d61657be6ddcb39cbaa640a9ae0b41df1d60d6916ed90c29d309b928abbf552b8525a5f5552e57b7f3cb2ce432a42093f3f41317cc2bb4ddab4d78b5535391bf6cc6b0b7dabcc1fe5e019775810ccb53780bf85f2b3241373b1ddcb66eafbee4543e17d229feb33f0bfa22a9347f00ef5cf795');
INSERT INTO public.code_blob VALUES ('725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '\x78018555616fdb3610fdae5f71e03e540e14c14d860d08a0a259e30dd9877408d2628361088c78b238cba4475271bc20ff7d4752b2e5d6c18cc05644f2ddbb77ef8e8cb1fb4e59700d77c00d42a7041ad8f21d6c1b54f41ec1608bdc22480b2bd9b62872c65892d446af4170874eae6971bdd1c6c197874fd9fe65067e4960eb7892f41b1add0aa996f13497a66ef536b7623500dc5cff96c12f14eef3060d77da64f0492b8595935a65f0951bc91f5b24686e57dfa1e4f88c55e7b7963e745e69e5f0d90de077b3afb3fb72f6e71fb7f7b32449aa965b0b3758a3b1e938e6e42a01fa08ac2102626ab1ad33e8f1fa75bfc7bfcf69239ad419b95ca229fa14f3fba89b48592d0d0a36c9608daed1a2547c8d053368bb35b20c565b6e96b678612bdc3876052fcce8ada587cbd7d749b2a712f71f33c9009f5039c2a0a3235a065d6714cc47ab0bcaf8a3572d7f345c554de2d3ab1aad2da6fd49aaeb6d0dd2c116c90aa653c0975cd277edc814d10b9536be8059d8a6bb56f4186159d31e03560a0c1ef102f54c1845b2a818c81a0681a42d1b6c453a016cc95f6c43e54051ea2734e4af4836a5f346a22dde671ecaec4af213df157b67a5d3c904e007e0c111d1c8820ec056ba8648d283362b62a51085a56d012524ef1752cfa04f9fa85967e21b280a600fa64316bde0531978fbdf7412ead26737accc6e6e1f6e3fdf11f9109dcc9cb22d978e04a33aaff973c9c9c84f5892b69412c50d28a12cff9f69a33be34fc5d0be7c2117024f7d5d4beba81be95b1b1c59e194e0879c7c5edf1ece2dba94fdad1f89b3ff39ff991e2814198d3aab187751a4e241fcc77049753cf4ebcc186d52f64043842c8ec43f8e91c7ceee727638dbabf81d8fe5c0a3ef82685fb29125d8b516b189aa0645d7fa46dae81596925ade3cf1b6b8fc693a1d4b65fb8d54bb43fe7d68a5ddbebc7b5b8e8ab36fc268e31308f36f3c7098557948c3e092c4f343e0a04f5cd94bc326b96f01b2a5985f5d9dbf5f50cb06593ba5a8c850042be7be3f0cb5582cba143449e286a0806e0bb25c2f3621e2f3862b114c5dcc7fe5d46819785f2fa234de9d9690e737710c861a78cc30d3fab1b5b719b1a72974d091fe8da11781e8466bba1edee619d7f734ab964602cdc534d08a7c68243b0218640eb0c390820f1f60ee37646f09319e20036ca4363f0b997a8f788e0b8fe5a192e4f7ebbb2fd7f77f51d017461d645ce92f359abec3dd965e4c2f7ecc800610fdb97fa5aa7541f71c69c15089b7775f1eed7e1dcf04c165bb231d06290bf6717855715735dda6f0353a313232383beb19f72e0e538cbdbc80b039f1b17ef2a4efcea717ef26f0fa4a5d369a45a1374cb7715ef6d80447e27aac13fe8ad5a042795294f71bdb4eab3f0a6f70ad49daa3c88770ff74d851476fb4b0146a12aa7d3a92bf6086f242ade38d037451a5c33543b53962b348fe03c179e49a');
INSERT INTO public.code_blob VALUES ('7ac1702d03989b1d7475b7d7a8705dac436f24f665787cac2fda8d6a7706ed33', '\x78017550cb8ec2300cbcf72b229fb970e557d0ca328d69a38dec62278515e2dfb7863d6e4f7eccc8339ee79012649ab064382550cb6c0e87d84e46cb8cc66bf1a212e87afc208dfc1b8bac2c4ded6743cec08f663436382430ed8da3a94a39aa689b8b4c287c8f71e9975a7c8e76ac4c827d81afb7a2f1ad17e38cdec791dd772fef9fd8b4f04aa572bc73fed7c2474b8551af41da61fdd1ee12819cd23352da2a38557678bd0dcf5a33923b37e4482388cd3a0fafe1176fde6d29');
INSERT INTO public.code_blob VALUES ('7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242', '\x780175555d8ae346107ef7292a0dc9c820c478212f035a62d8216f99e01d920561448fd4969a91ba45756b3cc1f814fb1ac82df6027b933d49aaba258f9c257eb1a5aeae9fefa72c84d8c2134a53b52948e8e530a81abc74cf204d4d6f3a250fe05be9a1d5b5727090ba1b51b9148edab774a2e0c3f6571743b477209d53f4e5bc449f092156ab03da1ea4c643678f99ab9f41f78345cff752d872f8f4b5edb4a4c45c7db5da6dff4ce161f7e17ef73185ddf6f1fe23e4313a11288f623d5d4a84c55aa11329a8578f323f89d1682fee40a03d3a717e0b44e99513ebd5fda7df1f768f977ca16c22d42b77c5e7ab301ab5b7c83d4894bda3e407a56a4ede585b8b3377dbb8bc100dcaa12d51bd68a7adb97bd9503fc2c98e0aee5320e42ad483a7a35c3c847e5368f0eb97afff28846f7f7f16ebbbd50ae8f30b4f9fd8d17784625e100afb7538a8d5210e58f9c46b0ae768fe789dbd56b62f87d1b5897076c44a51f19330b257dca9f6370e36b7b73f5e57a4fe024077506c527897fd9cc26fd6a8fd39d6e3d4a8fc88060a610899364c449db562bfe8358beab9f48814a192457f5312d15959931a386f1c92c4566a53abd7d2ab7ee8889c5c9c4e81fecc0ee5f35162e38a1b540dc176b387f399b8e1eb0c05674be2510a911ce26289cb80daf8e410ea6ad3c029469f23dc17f8f481c6e40a90e7c458982f683f262d22e17bf8814e03e7e19040f7f85769c6fe8908a49b9b3742b84594da29f84376a3ba47b4988847720a6b07b483ca228e03d9e33ba83b65a6a948869c28407599da58dfd22ca551c725c403996e119e78d44da3b0c4b1234c0db15ab26f555df6da94fce8c6aa528e4d7391daecb5c91d0bd90de353a7495c31b4542fca78b760f8ea7d31dfcf645d27c1deb38dcacabdb06f679f4ef2dbdc92e4de86cd9e24d5ba1e41765d5953df0b0154b4994c390e4b1c66a991cd3d909422855980fd7c660a9d1fabe749859176476b253444be8a74ccefdfbf8749cc403f0b565c464b82f6e244513e45d24857c4ec397e066dcd0f6fcdd23ab408b56c4a5da7e0aa56d5441268438645c51b882c5b442e687108527115164e7c053fc55d78ce3499c6cdc35f16d67f13e7738579bf5c6b8a9fd84d951dc92b13e62cb0b0c5bf679ae327901db5aaeaa4089119ef9a94fe2c4c32a9630f3c673824c2836278c8ff29314f33e980cbc496d6ab7f01786b19bc');
INSERT INTO public.code_blob VALUES ('11568b59aa8b8783c1caaa1c8f1465af1223848dad9c4b7f2e472e8b5b1cec52', '\x78017550cb6ac33010bcfb2b84cea1b43dfa578211b2b4b544f4422b1784f1bf7765859014e7b8b3b3f3d86d608ca332e0a5f8858c36063e32fef5f1c92f6da5e522ac6ed02c0bd1b0c345e20d09bd1287b18db7f9cecb712dc02f8c979aa01da65a0ca91202a1e49aa20da5e15820e1f8a0cf59066568b1f19b0dddb243fbdea2fcb3412f9d7bb699259a36abe8bdecf7a04c6431003bb2b7a5860441a3385a5e79379fcef49dcccb4b8d77fa6456bb417bce3b0b5a6428d9126764df67869a823ef7019f4a3d117c14ef09275226dd65812cf2ea8e8f0792123fd23ad0c2db406d41e0aa1420f29d5e390dfbf00772939c51');
INSERT INTO public.code_blob VALUES ('c7ad73f2993c6079667e094d75caa6ce43b708f630168a2d5a0f33b075bec199', '\x78014b494d5328ca2f2d49d5d0b4e2520082a2d492d2a23c05a59cc4a2f454252e00a43509ad');
INSERT INTO public.code_blob VALUES ('42acc94240ba8e7082864fc9e3969069e91f0368e8ca899a584079512100ea5f', '\x780175524d8bdc300cbdfb5708f7d00ca481f6b8b087965de8b2a50bddb90737511251c71e2467c2b4f4bf57ce4777ba501f1225929edf7b92b5f611f124909cfc10a00023b5ef3a4ffd90601ec8233860f4e8048144c326728b6d092eb4e03169e780a33e384efd00ae4bc8b3e3562a6bad31349e22277072090dc5fd33ca1e251ad1988ee3088eb8f371ae1253df234bf57db97305f8a4f1714d94b005f7670cc998fbbb87e3c3d357b8850f006f329d9d254333b8d063e648528244159385becd4264f209c45d24eb6c0638eb9d1483e69ad8aad804ec8231a6c54e95d703fab638dc18d0c398260e603f3f7db9ab8f1f9f1f9f6db62e4a85e14c1cf7b621bef49c98422a6cfe45a1d7fa2b5440aff6da3e6a0662b025747e92e1f6c8131e961bd751bca291a964032bf13ac3e2fd41d936de89c0b775626d71e5dbc63dcba96b0a94eaba10f45d09b38e74cb6648994ec8c5a1fa5bb55258525a5fe572753bbfcc422e430a32394f3f71c1bc42dbbdda84573b3515f9cb660c7ba3cd1becef15705917c8b03c85d780ffb5221374b3d3c16debf6e24b4ee573219de23ffbb3a02f920ee60ff19cf796');


--
-- Data for Name: code_snapshot; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.code_snapshot VALUES ('ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1', '2026-12-30 07:50:37.26735+00', '\x789c5d90416edc300c45efa2b531902852a4e62a4517144935d34eedc09e2e8220778f83a659f400ff3dbcff9ae6ed1e47babea6b16fbf62bd3cbfa4ebb7043ea581cc81d83b1178c532879a7a9f6ead87eba41c2a362c905b0507ce239cb2d63c382d9d96a9f723be2fe969bbfb6dfdf189ae8aeec135a8623756163029a515a13e5584a4cb60f65e1915d1b1f990a6669659b8595a58ca177bdb3df6e362dbfad8d51e979fc7b67e5858ad7006cfb54b1fc51999063bab702657c3da26e06c8d4ea8a9c174156fca9c5b78ad69a948ff5bfe06f028d6389f956738e5b378789c398dca69d0302d91d1720e8f59b5e118e04d10482103425a4aebf2c5feb3cedb7a3b9ec2fff181e6308b8f71c91c64e574699dd569b841052de71f4298ebd06e5124f2e4ea198915cf8300043ef96f4b9adbfe5b1fe95adede0193f390be');
INSERT INTO public.code_snapshot VALUES ('750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272', '2026-12-30 07:51:06.275442+00', '\x789c2dcd414e43310c00d1bb781d557112c7cebf0a62e1383602155a916e50d5bb53240e306fee10ef67df70dc61e9dbe9635fbee0780144ea3269a8ca14966a68aa8a2681ad93069652a5c9d235ac4d8ee28d8b3f8b89e6460512654aa1e7edaf09f6cdaffb74fdf9938d75718d3246b59e79f4ce9e475b4ccf43376f757296e83563172d8b3447ad33334d371c03522dfff023415cbe3ff506073e7e0118673a35');
INSERT INTO public.code_snapshot VALUES ('2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712', '2026-12-30 07:51:19.044655+00', '\x789c5d8f416edc300c45efa2b531a0285294e62a4517144935d34eedc09e2e8220778f83a659f400ffbdff5ed3bcdde348d7d734f6ed57ac97e79774fd96d067abd8e620ea9d19bd509e434dbd4fb7dac3753284361b1624b5a0a3c00867d00243d2d279997a3fe2fb929eb6bbdfd61f9f684235eb8404435b08346c95a6f528bd7638d13d4f28b545336dbd2b3702e99c31c329e4991669f98bbded1efb71b16d7dec6a8fcbcf635b3f2ca29605d0a1f4d6477621e1212eda04d8d5a8d489346b6569626a385d9b5715811a5e4a5a0af1ff96bf0132b25581b3f20c67388b874709ae9c4f8386690e203bdf7acca295c640af8d90150109d3926b6f5fec3febbcadb7e329fc1f1f790eb3f818679060cba74bcb2ccec30d0b6aae6a8d09cad06e915bc094e2402c4a9616c4869ffcb725cd6dffad8f74cd6fefc1a5901c');


--
-- Data for Name: connection; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.connection VALUES ('warehouse', 'postgres', NULL, 'db.invalid', 'etl', 'sales', 5432, 'gAAAAABrNLfYFNKOlj7MEJ87FdnjCz_bvyUTRAOJVzXDLqtFc8GDUE5iyhmu67bKvfS-ZHHvAdlvLeIRa0VwJREySlPgBUaH0w==', 'gAAAAABrNLfY2Z0b1YuBee2KBSYt17HCrLHwkUWfmj4nlTY7afXdIzwV_1Xl3M6nvraJCXm4gh9OhvdIGRvYdTQrQOsY37zk5Q==');


--
-- Data for Name: consumed_event; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.consumed_event VALUES (6, 2);
INSERT INTO public.consumed_event VALUES (7, 5);


--
-- Data for Name: dag; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dag VALUES ('remote', 14, false, false, 'unfinished.py', 'remote', NULL, 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 07:51:19.219745+00', 0.08310088999996879, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('orders', 1, false, false, 'orders.py', 'orders', 'Orders, größer ✓', 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 07:50:37.797827+00', 0.03151382399983049, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('report', 2, false, false, 'orders.py', 'report', NULL, 'airflow', 'Asset', 'Triggered by assets', 16, true, '{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]}', '2026-12-30 07:50:37.797827+00', 0.03151382399983049, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('priced', 3, false, false, 'orders.py', 'priced', NULL, 'airflow', 'Asset', 'Triggered by assets', 16, true, '{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]}', '2026-12-30 07:50:37.797827+00', 0.03151382399983049, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('batches', 9, true, false, NULL, 'batches', NULL, '', NULL, NULL, 16, false, NULL, '2026-12-30 07:51:06.275442+00', NULL, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('waiting', 11, false, false, 'unfinished.py', 'waiting', NULL, 'airflow', NULL, 'Never, external triggers only', 1, false, NULL, '2026-12-30 07:51:19.219745+00', 0.08310088999996879, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('daily', 12, false, false, 'unfinished.py', 'daily', NULL, 'airflow', '0 0 * * *', 'At 00:00', 1, false, NULL, '2026-12-30 07:51:19.219745+00', 0.08310088999996879, '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', 'b90114825738d80d4f90f20884466b372d923148ecccc9ee79057a6750f364cd', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00');
INSERT INTO public.dag VALUES ('interrupted', 13, true, false, 'unfinished.py', 'interrupted', NULL, 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 07:51:19.219745+00', 0.08310088999996879, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);


--
-- Data for Name: dag_file; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dag_file VALUES ('broken.py', '["broken.py"]', '[]', false, true, 'aa6e813c3f0e46edd804e02fa5e92f537f3b5f33e0127eda4b58cb8b99794c95', 'c0b1b48964fd8edf303d142069e4d7bd143afdf0b43e1d92a71a1db88c814671', '{"file":"broken.py","problems":[{"construct":"import","message":"RuntimeError: This file is broken.","remedy":"Correct the file: it must import without an error, as it must for Airflow.","file":"broken.py","line":3,"traceback":"Traceback (most recent call last):\n  File \"/srv/verdag-recording/site/home/code/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/broken.py\", line 3, in <module>\n    raise RuntimeError(\"This file is broken.\")\nRuntimeError: This file is broken.\n"}],"inputs":["broken.py"],"import_seconds":0.013319142000000284}');
INSERT INTO public.dag_file VALUES ('orders.py', '["orders.py"]', '["orders","report","priced"]', false, false, '459a1fa63f5fecdaec923436c1560e80a87f63b6ec088e590496649fc5f89822', '8b5da43fe84bdf9d0e3d09ae6475f3cb404b482c0968b444154fe5c923dcba27', '{"file":"orders.py","specs":[{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}},{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["orders.py"],"import_seconds":0.03151382399983049}');
INSERT INTO public.dag_file VALUES ('unfinished.py', '["holding.py","unfinished.py"]', '["waiting","daily","interrupted","remote"]', false, false, '587967ce0d105e4084d52cfc2e8347bb2c31a9db4a648e8337c2bacbe24a570b', 'd09f73041c99aff3f8699524ed25c5faaab1bf3039f8128b5027d1d5d87eddb3', '{"file":"unfinished.py","specs":[{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["holding.py","unfinished.py"],"import_seconds":0.08310088999996879}');


--
-- Data for Name: dag_run; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dag_run VALUES (7, '6c86b33d68c347458f28ea6e072a0d0a', 'report', 'asset_triggered__2026-12-30T07:50:58.604379+00:00_kJSkleWL', 2, false, 'asset_triggered', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:58.604379+00', '2026-12-30 07:50:58.728436+00', '2026-12-30 07:50:58.728436+00', '2026-12-30 07:50:58.919039+00', '2026-12-30 07:50:58.919039+00', 'asset', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (4, 'df267057a0aa4bd18c38023100f1714b', 'orders', 'marked', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:52.333133+00', '2026-12-30 07:50:56.07898+00', '2026-12-30 07:50:56.104201+00', '2026-12-30 07:50:56.214013+00', '2026-12-30 07:50:56.214013+00', 'rest_api', 'admin', NULL, 1, NULL, false, 'HOLD', NULL, 15, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (8, '9065e8397c424bf78d1a42fd797854ce', 'orders', 'local', 8, true, 'manual', 'success', 'leaves', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.291398+00', '2026-12-30 07:51:03.989835+00', '2026-12-30 07:51:03.989835+00', 'cli', 'recorder', NULL, 0, NULL, false, 'ACCEPT', NULL, 11, NULL, '{}');
INSERT INTO public.dag_run VALUES (2, '349dd978f2914aabbcc504b9348024a0', 'orders', 'false_green', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:52.298657+00', '2026-12-30 07:50:52.298657+00', '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:54.232025+00', '2026-12-30 07:50:54.232025+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'REPAIR', NULL, 11, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (9, 'aa331944a34c402790d9674dc048c7e6', 'batches', 'while_paused', 9, false, 'manual', 'queued', 'leaves', NULL, NULL, NULL, '2026-12-30 07:51:06.944135+00', '2026-12-30 07:51:06.944135+00', NULL, NULL, '2026-12-30 07:51:06.944135+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (12, '1b60aeb1ef044845a3a6c3301963a5d5', 'daily', 'backfill__2023-01-03T00:00:00+00:00', 5, false, 'backfill', 'queued', 'leaves', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2026-12-30 07:51:08.460459+00', NULL, NULL, '2026-12-30 07:51:08.460459+00', 'backfill', 'recorder', 1, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (1, '3fb2e9d18aee49dab26ead5ac2b644c0', 'orders', 'accepted', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:52.270499+00', '2026-12-30 07:50:52.270499+00', '2026-12-30 07:50:52.285278+00', '2026-12-30 07:50:54.477436+00', '2026-12-30 07:50:54.477436+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'ACCEPT', NULL, 13, NULL, '{"feed":"good"}');
INSERT INTO public.dag_run VALUES (11, '4543e80e05204d4f95cdc2af31256a54', 'daily', 'backfill__2023-01-02T00:00:00+00:00', 5, false, 'backfill', 'running', 'leaves', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2026-12-30 07:51:08.460459+00', '2026-12-30 07:51:12.421862+00', NULL, '2026-12-30 07:51:12.421862+00', 'backfill', 'recorder', 1, 0, NULL, false, NULL, 'c45abbf1aa774bd5ba806ba15aeb7ad8', 3, NULL, '{}');
INSERT INTO public.dag_run VALUES (6, 'b98e7f86793b4861bc12bc64eea6c01f', 'report', 'asset_triggered__2026-12-30T07:50:54.477436+00:00_f1lWklqi', 2, false, 'asset_triggered', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:54.477436+00', '2026-12-30 07:50:54.53272+00', '2026-12-30 07:50:54.53272+00', '2026-12-30 07:50:54.690201+00', '2026-12-30 07:50:54.690201+00', 'asset', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (212, 'befdb7c7f5b64366b7f232ff4b4289b7', 'waiting', 'queued', 4, false, 'manual', 'queued', 'leaves', NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', '2026-12-30 07:51:11.458163+00', NULL, NULL, '2026-12-30 07:51:11.458163+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (215, '9f1ea261bc454236afb2b2d05bb551e7', 'remote', 'reported', 14, false, 'manual', 'running', 'leaves', NULL, NULL, NULL, '2026-12-30 07:51:19.415183+00', '2026-12-30 07:51:19.415183+00', '2026-12-30 07:51:19.440583+00', NULL, '2026-12-30 07:51:19.440583+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, 'c45abbf1aa774bd5ba806ba15aeb7ad8', 2, NULL, '{}');
INSERT INTO public.dag_run VALUES (5, '1d4f0e1aa68e423493c0076bed321ccc', 'orders', 'cleared', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:52.356849+00', '2026-12-30 07:50:57.479274+00', '2026-12-30 07:50:57.535927+00', '2026-12-30 07:50:58.604379+00', '2026-12-30 07:50:58.604379+00', 'rest_api', 'admin', NULL, 1, NULL, false, 'ACCEPT', NULL, 23, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (3, '9e3f06b601d14e87b1dd83f33537aeff', 'orders', 'failed', 1, false, 'manual', 'failed', 'leaves', NULL, NULL, NULL, '2026-12-30 07:50:52.318369+00', '2026-12-30 07:50:52.318369+00', '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:54.084468+00', '2026-12-30 07:50:58.693999+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'REPAIR', NULL, 12, 'The feed was stuck.', '{"feed":"stuck"}');
INSERT INTO public.dag_run VALUES (10, '1694543c5037434780f1acdf6a6991f3', 'daily', 'backfill__2023-01-01T00:00:00+00:00', 5, false, 'backfill', 'success', 'leaves', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2026-12-30 07:51:08.460459+00', '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:12.277624+00', '2026-12-30 07:51:12.277624+00', 'backfill', 'recorder', 1, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (211, '104f151e01f9496f8881e56943acdbbc', 'waiting', 'under_way', 4, false, 'manual', 'running', 'leaves', NULL, NULL, NULL, '2026-12-30 07:51:11.367366+00', '2026-12-30 07:51:11.367366+00', '2026-12-30 07:51:11.417297+00', NULL, '2026-12-30 07:51:11.417297+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, 'c45abbf1aa774bd5ba806ba15aeb7ad8', 7, NULL, '{}');
INSERT INTO public.dag_run VALUES (210, '0e375e1afb4a4968902a48ad49b0e766', 'daily', 'scheduled__2024-01-01T00:00:00+00:00', 5, false, 'scheduled', 'success', 'leaves', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:12.261292+00', '2026-12-30 07:51:12.261292+00', 'timetable', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (213, 'e4ed2e0b0ead45f6ba1fd5a330b3e89c', 'daily', 'scheduled__2024-01-02T00:00:00+00:00', 5, false, 'scheduled', 'running', 'leaves', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2026-12-30 07:51:12.277624+00', '2026-12-30 07:51:12.277624+00', NULL, '2026-12-30 07:51:12.277624+00', 'timetable', NULL, NULL, 0, NULL, false, NULL, 'c45abbf1aa774bd5ba806ba15aeb7ad8', 3, NULL, '{}');
INSERT INTO public.dag_run VALUES (214, '7a394674295543fc98ea434d61d980f3', 'interrupted', 'cut_off', 10, true, 'manual', 'running', 'leaves', '2026-12-30 07:51:16.78529+00', '2026-12-30 07:51:16.78529+00', '2026-12-30 07:51:16.78529+00', '2026-12-30 07:51:16.78529+00', '2026-12-30 07:51:16.78529+00', '2026-12-30 07:51:16.78529+00', NULL, '2026-12-30 07:51:16.78529+00', 'cli', 'recorder', NULL, 0, NULL, false, NULL, '67373557499d43e8aa57721e8ef62d6d', 4, NULL, '{}');


--
-- Data for Name: dag_tag; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dag_tag VALUES ('orders', 'graph_revision:v1');
INSERT INTO public.dag_tag VALUES ('orders', 'sales');


--
-- Data for Name: dag_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.dag_version VALUES (1, 'f8afad33eb9a4581b46ff838911c0770', 'orders', 1, '3c8b9e8d0605aec8d80b0e7c0c8bb8d131da9496d7e2d8f2971a8d086074c5cb', '2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7', 'v1', '7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.797827+00', '{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}', '{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO public.dag_version VALUES (2, '4258062c145f44b29df0447fdb6981a3', 'report', 1, '0f261b0f1d562e36b5573de34fdbadcb6b8521fb2a01f83dd95e2e29e549b0b3', '81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15', '81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15', '7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.797827+00', NULL, '{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO public.dag_version VALUES (3, 'e5106396952d45e6a48fcd42a290faaa', 'priced', 1, 'dec456cc8dbaeb4e65baa15919ddac6887e9a167aa522665d2619fb94963f1f8', '84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe', '84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe', '7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.797827+00', NULL, '{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO public.dag_version VALUES (4, 'b662db31e0a24fc6b522e88b9b3e0e6f', 'waiting', 1, '4532836aeacaa8928cc8c245be4f2e3194b9caf67b1fc0a405099fa4d8b09462', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.963708+00', NULL, '{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (5, 'aa636b928ee0437ab1605185d360c464', 'daily', 1, '3ec7c246d1a1bd6b90d61482b9a309d8d6af54892195a999a9491a1960099618', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.963708+00', NULL, '{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (6, 'eacf83bf20eb4d78b201314c39507eeb', 'interrupted', 1, '10de89272ba9df0b53bc286264aa10c82d43f6ee6d2c945b4e70078d694dd831', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.963708+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (7, '8e56014e5d9d488eb83b81dabee8efe9', 'remote', 1, '8a8a0761b4c971ea198f61ed68ddcab6d41d343a82f51cc7273120d2c27ba17c', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1"}', '2026-12-30 07:50:37.963708+00', NULL, '{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (8, '2c4c16a41d9340dd9fe824be55b2218b', 'orders', NULL, '28c69aa2543990ffccf14fb85391f35690f17ec33c668c0ada5197c6601cfb04', '2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7', 'v1', '7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py"}', '2026-12-30 07:51:03.291398+00', '{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}', '{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"7b1c6700b74765050abde3e5651b7daeca1e04c00edef3a64bb2d68425a20242","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""

from airflow.sdk import DAG, Asset, AssetAlias, task

RAW, ORDERS, RATES = Asset("raw"), Asset("orders", extra={"unit": "rows"}), Asset("rates")
EXPORTS = AssetAlias("exports")

with DAG("orders", params={"feed": "good"}, tags=["graph_revision:v1", "sales"], description="Orders, größer ✓"):

    @task(outlets=[RAW])
    def extract(ti):
        ti.xcom_push("source", {"name": "it''s 100% größer ✓", "rows": [1, 2.5, None]})
        return ["north", "south"]

    @task.branch
    def route():
        return "load"

    @task(map_index_template="{{ task.op_kwargs[''region''] }}")
    def load(region, params, ti):
        print(f"loading {region} ✓")
        if region == "south" and params["feed"] != "good" and ti.try_number == 1:
            raise ValueError("The feed is corrupt.")
        return len(region)

    @task
    def nothing_new():
        pass

    @task(trigger_rule="none_failed_min_one_success", outlets=[ORDERS, EXPORTS])
    def publish(outlet_events):
        outlet_events[EXPORTS].add(Asset("orders_csv"), extra={"rows": 10})

    @task.bash(trigger_rule="all_done")
    def clean_up():
        return "test {{ params.feed }} != stuck"

    regions = extract()
    regions >> route() >> [load.expand(region=regions), nothing_new()] >> publish() >> clean_up()

for dag_id, schedule in {"report": [ORDERS], "priced": ORDERS & RATES}.items():
    with DAG(dag_id, schedule=schedule):

        @task
        def count(triggering_asset_events):
            return sorted([asset.name, len(events)] for asset, events in triggering_asset_events.items())

        count()
');
INSERT INTO public.dag_version VALUES (9, '81afa9ffc80745b0b3aedf3127a0f292', 'batches', 1, '890dc42f9ae3701ce9705c804e992b3a2dd9dac33c737c74fba66ec0663f634f', '79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d', '79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d', '9acc9a08ad88fe877344465b03861d62d46aec0050eb2f4ccbafcf5cd3184d5c', '{"root":"/srv/verdag-recording/site/project/batches","file":"dag.json","digest":"750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272"}', '2026-12-30 07:51:06.275442+00', NULL, '{"schema_version":"1.0","dag_id":"batches","requires":["branching"],"tasks":[{"task_id":"route","type":"python","branch":{"kind":"branch"},"entrypoint":"steps:route"},{"task_id":"small","type":"bash","depends_on":["route"],"command":"echo one batch"},{"task_id":"large","type":"bash","depends_on":["route"],"command":"echo many batches","retries":2},{"task_id":"done","type":"empty","depends_on":["large","small"],"trigger_rule":"none_failed_min_one_success"}],"about":{}}', '{
  "schema_version": "1.0",
  "dag_id": "batches",
  "requires": [
    "branching"
  ],
  "tasks": [
    {
      "task_id": "route",
      "type": "python",
      "depends_on": [],
      "trigger_rule": "all_success",
      "branch": {
        "kind": "branch"
      },
      "entrypoint": "steps:route"
    },
    {
      "task_id": "small",
      "type": "bash",
      "depends_on": [
        "route"
      ],
      "trigger_rule": "all_success",
      "command": "echo one batch"
    },
    {
      "task_id": "large",
      "type": "bash",
      "depends_on": [
        "route"
      ],
      "trigger_rule": "all_success",
      "command": "echo many batches",
      "retries": 2
    },
    {
      "task_id": "done",
      "type": "empty",
      "depends_on": [
        "large",
        "small"
      ],
      "trigger_rule": "none_failed_min_one_success"
    }
  ],
  "about": {}
}');
INSERT INTO public.dag_version VALUES (10, '2d4f941bf2334521a517cab1371107fc', 'interrupted', NULL, '69bf55a6618ca8e82992d17c7efd6a965976d814a8b2f61cd2631c665b37d34c', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py"}', '2026-12-30 07:51:16.78529+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (11, '076f35b9f3e1493387e882b6578abd9d', 'waiting', 2, '3d9ba06b48eecbe10000cf2cb4a515e2cfa683a961f8854067763da4f9245fde', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}', '2026-12-30 07:51:19.219745+00', NULL, '{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (12, '7e9e664e7387451ca97c7076892de923', 'daily', 2, 'b8cf33f9147717ed5e3c872941f27b02bd91640a7e149a713861e5d52e925d69', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}', '2026-12-30 07:51:19.219745+00', NULL, '{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (13, 'd37f1aa0d8c343a89961d44a158f366f', 'interrupted', 2, '91196a0a2837a309d2ea492817eacb96f1974f70e7b9680d879c9319ced93e95', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}', '2026-12-30 07:51:19.219745+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');
INSERT INTO public.dag_version VALUES (14, '014eae0aa01f46e1a01a603d2f5a56fb', 'remote', 2, '1039fc9bd8de02c6ca875c74a58fafa0fdc253fd811b3efb490e6252989277bb', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"2a94a0f660cd4defb663565208cc9466697df32429f4381486d7f0f0909f8712"}', '2026-12-30 07:51:19.219745+00', NULL, '{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""

from datetime import UTC, datetime, timedelta

import holding
from airflow.sdk import DAG, BaseOperator, Connection, Variable, task
from airflow.sdk.execution_time.context import NEVER_EXPIRE


class Defers(BaseOperator):
    def execute(self, context):
        self.defer(trigger=holding.Released("fired"), method_name="resume", kwargs={"kept": {"rows": 3}})

    def resume(self, context, event, kept):
        return [event, kept]


@task.branch
def choose():
    """If it were run again after the recording, it would choose the other side."""
    return "chosen" if holding.is_held() else "passed_over"


@task(retries=1, retry_delay=timedelta(0))  # a task that dies with its worker needs a retry
def work(held):
    if str(held) == "True":
        holding.hold()
    return holding.EDITION


with DAG("waiting", max_active_runs=1):

    @task(retries=1, retry_delay=timedelta(hours=1))
    def retrying(task_state_store):
        if holding.is_held():
            task_state_store.set("job", "job-7", retention=NEVER_EXPIRE)
            raise ConnectionError("The warehouse is busy.")
        return task_state_store.get("job")

    @task.sensor(mode="reschedule", poke_interval=3600)
    def rescheduled():
        return not holding.is_held()

    @task
    def chosen():
        return [holding.EDITION, Variable.get("region"), Connection.get("warehouse").password[::-1]]

    running = work.override(task_id="running", pool="warehouse").expand(held=[False, True])
    waits = [Defers(task_id="deferred"), retrying(), rescheduled(), running]
    pooled = work.override(task_id="pooled", pool="closed")(False)
    last = chosen()
    choose() >> [last, work.override(task_id="passed_over")(False)]
    [*waits, pooled] >> last

JANUARY = {"start_date": datetime(2024, 1, 1, tzinfo=UTC), "end_date": datetime(2024, 1, 3, tzinfo=UTC)}

with DAG("daily", schedule="@daily", catchup=True, max_active_runs=1, **JANUARY):
    work("{{ ds.endswith(''-02'') }}")

with DAG("interrupted"):
    choose() >> [work.override(task_id="chosen")(True), work.override(task_id="passed_over")(False)]

with DAG("remote"):
    choose.override(queue="pods")() >> [work.override(task_id=side)(False) for side in ("chosen", "passed_over")]
');


--
-- Data for Name: event_log; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.event_log VALUES (1, '2026-12-30 07:50:41.010755+00', 'create_user', NULL, NULL, NULL, NULL, NULL, NULL, '{"username": "admin", "role": "admin"}');
INSERT INTO public.event_log VALUES (2, '2026-12-30 07:50:45.655711+00', 'set_variable', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"key": "region"}');
INSERT INTO public.event_log VALUES (3, '2026-12-30 07:50:48.161188+00', 'set_connection', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"conn_id": "warehouse"}');
INSERT INTO public.event_log VALUES (4, '2026-12-30 07:50:48.512444+00', 'post_variable', 'admin', NULL, NULL, NULL, NULL, NULL, '{"key": "api_token", "fields": ["value"]}');
INSERT INTO public.event_log VALUES (5, '2026-12-30 07:50:48.551279+00', 'post_pool', 'admin', NULL, NULL, NULL, NULL, NULL, '{"name": "warehouse", "fields": ["description", "include_deferred", "slots"]}');
INSERT INTO public.event_log VALUES (6, '2026-12-30 07:50:48.603319+00', 'post_pool', 'admin', NULL, NULL, NULL, NULL, NULL, '{"name": "closed", "fields": ["slots"]}');
INSERT INTO public.event_log VALUES (7, '2026-12-30 07:50:49.622626+00', 'create_user', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"username": "viewer", "role": "viewer"}');
INSERT INTO public.event_log VALUES (8, '2026-12-30 07:50:51.000223+00', 'create_user', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"username": "operator", "role": "operator"}');
INSERT INTO public.event_log VALUES (9, '2026-12-30 07:50:51.947402+00', 'logout', 'operator', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (10, '2026-12-30 07:50:52.202104+00', 'favorite_dag', 'admin', 'orders', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (11, '2026-12-30 07:50:52.222839+00', 'set_asset_state_store', 'admin', NULL, NULL, NULL, NULL, NULL, '{"asset_id": 1, "key": "watermark"}');
INSERT INTO public.event_log VALUES (12, '2026-12-30 07:50:52.235399+00', 'patch_dag', 'admin', 'orders', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (13, '2026-12-30 07:50:52.249021+00', 'patch_dag', 'admin', 'report', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (14, '2026-12-30 07:50:52.259272+00', 'patch_dag', 'admin', 'priced', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (15, '2026-12-30 07:50:52.270499+00', 'trigger_dag_run', 'admin', 'orders', 'accepted', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (16, '2026-12-30 07:50:52.298657+00', 'trigger_dag_run', 'admin', 'orders', 'false_green', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (17, '2026-12-30 07:50:52.318369+00', 'trigger_dag_run', 'admin', 'orders', 'failed', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (18, '2026-12-30 07:50:52.333133+00', 'trigger_dag_run', 'admin', 'orders', 'marked', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (19, '2026-12-30 07:50:52.356849+00', 'trigger_dag_run', 'admin', 'orders', 'cleared', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (20, '2026-12-30 07:50:56.07898+00', 'patch_task_instance', 'recorder', 'orders', 'marked', 'load', 1, 1, '{"new_state": "success"}');
INSERT INTO public.event_log VALUES (21, '2026-12-30 07:50:56.07898+00', 'note', 'recorder', 'orders', 'marked', 'load', 1, 1, '{"note": "Loaded by hand"}');
INSERT INTO public.event_log VALUES (22, '2026-12-30 07:50:57.479274+00', 'post_clear_task_instances', 'recorder', 'orders', 'cleared', NULL, NULL, NULL, '{"instances": 6, "first": ["clean_up", "load[0]", "load[1]", "nothing_new", "publish", "route"]}');
INSERT INTO public.event_log VALUES (23, '2026-12-30 07:50:58.693999+00', 'note', 'admin', 'orders', 'failed', NULL, NULL, NULL, '{"note": "The feed was stuck."}');
INSERT INTO public.event_log VALUES (24, '2026-12-30 07:51:06.944135+00', 'trigger_dag_run', 'admin', 'batches', 'while_paused', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (25, '2026-12-30 07:51:08.460459+00', 'create_backfill', 'recorder', 'daily', NULL, NULL, NULL, NULL, '{"backfill_id": 1}');
INSERT INTO public.event_log VALUES (26, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (27, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (28, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (29, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (30, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (31, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (32, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (33, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (34, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (35, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (36, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (37, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (38, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (39, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (40, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (41, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (42, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (43, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (44, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (45, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (46, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (47, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (48, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (49, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (50, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (51, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (52, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (53, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (54, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (55, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (56, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (57, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (58, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (59, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (60, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (61, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (62, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (63, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (64, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (65, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (66, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (67, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (68, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (69, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (70, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (71, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (72, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (73, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (74, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (75, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (76, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (77, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (78, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (79, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (80, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (81, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (82, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (83, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (84, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (85, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (86, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (87, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (88, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (89, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (90, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (91, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (92, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (93, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (94, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (95, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (96, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (97, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (98, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (99, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (100, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (101, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (102, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (103, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (104, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (105, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (106, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (107, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (108, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (109, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (110, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (111, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (112, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (113, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (114, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (115, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (116, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (117, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (118, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (119, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (120, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (121, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (122, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (123, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (124, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (125, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (126, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (127, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (128, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (129, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (130, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (131, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (132, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (133, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (134, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (135, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (136, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (137, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (138, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (139, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (140, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (141, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (142, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (143, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (144, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (145, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (146, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (147, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (148, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (149, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (150, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (151, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (152, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (153, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (154, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (155, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (156, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (157, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (158, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (159, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (160, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (161, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (162, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (163, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (164, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (165, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (166, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (167, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (168, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (169, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (170, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (171, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (172, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (173, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (174, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (175, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (176, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (177, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (178, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (179, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (180, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (181, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (182, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (183, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (184, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (185, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (186, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (187, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (188, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (189, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (190, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (191, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (192, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (193, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (194, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (195, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (196, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (197, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (198, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (199, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (200, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (201, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (202, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (203, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (204, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (205, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (206, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (207, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (208, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (209, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (210, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (211, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (212, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (213, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (214, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (215, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (216, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (217, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (218, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (219, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (220, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (221, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (222, '2026-12-30 07:51:09.627362+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (223, '2026-12-30 07:51:11.128201+00', 'patch_dag', 'admin', 'daily', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (224, '2026-12-30 07:51:11.292181+00', 'patch_dag', 'admin', 'waiting', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (225, '2026-12-30 07:51:11.367366+00', 'trigger_dag_run', 'admin', 'waiting', 'under_way', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (226, '2026-12-30 07:51:11.458163+00', 'trigger_dag_run', 'admin', 'waiting', 'queued', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (227, '2026-12-30 07:51:19.373932+00', 'patch_dag', 'admin', 'remote', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (228, '2026-12-30 07:51:19.415183+00', 'trigger_dag_run', 'admin', 'remote', 'reported', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');


--
-- Data for Name: favorite; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.favorite VALUES ('admin', 'orders');


--
-- Data for Name: held_update; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.held_update VALUES (2, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (3, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (4, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (4, 'publish', -1, 1, '[{"asset":{"kind":"asset","name":"orders","uri":"orders"}},{"asset":{"kind":"asset","name":"orders_csv","uri":"orders_csv"},"extra":{"rows":10},"aliases":["exports"]}]');


--
-- Data for Name: import_error; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.import_error VALUES (1, 'broken.py', 'Traceback (most recent call last):
  File "/srv/verdag-recording/site/project/dags/broken.py", line 3, in <module>
    raise RuntimeError("This file is broken.")
RuntimeError: This file is broken.

broken.py:3: RuntimeError: This file is broken.
Correct the file: it must import without an error, as it must for Airflow.', '2026-12-30 07:50:37.71134+00');


--
-- Data for Name: inbox; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.inbox VALUES (86, 215, '{"type":"started","token":"3616762c0de8637cb8e7060e18218f2c","hostname":"recorder"}');
INSERT INTO public.inbox VALUES (87, 215, '{"type":"report","token":"3616762c0de8637cb8e7060e18218f2c","outcome":"success","decision":{"kind":"follow","task_ids":["chosen"]},"has_result":true}');


--
-- Data for Name: log_piece; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.log_piece VALUES ('349dd978f2914aabbcc504b9348024a0/-1/1/extract', 218, 2, '203324529d2b41b6f319340d9efae232/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3739333936335a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/-1/1/extract', 218, 1, '5d378a52d2bdc6a481cab0cda5c63c87/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3830333037315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('9e3f06b601d14e87b1dd83f33537aeff/-1/1/extract', 218, 3, 'f2165a4fe4e949247ba19dc669fadb8f/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3833313733315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/1/extract', 218, 5, '1b19105572d275635c4e76ef0d0c5875/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3833303935355a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/-1/1/extract', 218, 4, '85fcd686c07d11505d098fa815d722f9/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3837343738315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('349dd978f2914aabbcc504b9348024a0/-1/1/route', 967, 2, 'f271ce6ea5070a3e01afd375decffd50/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3937363634355a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3937363731335a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3937373038365a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35322e3937373231385a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3039313336365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('9e3f06b601d14e87b1dd83f33537aeff/-1/1/route', 967, 3, '12915dbf66a68f435d31d8383691573e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3035303637345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3035303733395a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3035313130385a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3035353239365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3136303030365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/-1/1/route', 967, 1, '488a4c369aa7f4b6adf112d9bf710f8f/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3033363533365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3033363633395a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3033373130355a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3033373238335a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3138303538355a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/1/route', 967, 5, '0c70a75260fd83a3b546dfa892349fb4/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3036363035335a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3036363131315a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3036363435305a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3036363538345a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3139333530355a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/-1/1/route', 967, 4, '9e226b66008e8d43e7bdfdfa039b53ba/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3131333936325a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3131343034385a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3131343435375a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3131343632305a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3232363034345a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('349dd978f2914aabbcc504b9348024a0/1/1/load', 575, 2, '670ee59be7bafefb6f33dc70d4edada9/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3333393534345a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3335363331305a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d6479797536356c6e2f686f6d652f666574636865642f636132373438333265363731326638356664653533646234386133363264613532643936316163613937353563303830306161323361353135326535333566312f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('9e3f06b601d14e87b1dd83f33537aeff/1/1/load', 575, 3, 'b8e3d12cc7cfd7886ae7868ee95b67d2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3538303634395a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3536343338345a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d6479797536356c6e2f686f6d652f666574636865642f636132373438333265363731326638356664653533646234386133363264613532643936316163613937353563303830306161323361353135326535333566312f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('349dd978f2914aabbcc504b9348024a0/0/1/load', 311, 2, 'e6a2522da69650dae95e681a9a7f5f5f/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3331343634325a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3331333536375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/0/1/load', 311, 1, '843bd4bdde44bcb6635fbe5198242702/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3631363335355a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3631313438315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/1/1/load', 575, 5, 'b8df46e883fe74e68efe5d045bb05c38/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3832383736315a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3739393938345a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d6479797536356c6e2f686f6d652f666574636865642f636132373438333265363731326638356664653533646234386133363264613532643936316163613937353563303830306161323361353135326535333566312f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('9e3f06b601d14e87b1dd83f33537aeff/-1/1/clean_up', 1271, 3, '04ee8c679b4938279b317dc3b1a40db8/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3936343034345a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3936373131345a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420737475636b20213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3936383033335a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3937353331325a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652031222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3937353732385a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a22416972666c6f77457863657074696f6e222c226578635f76616c7565223a224261736820636f6d6d616e64206661696c65642e2054686520636f6d6d616e642072657475726e65642061206e6f6e2d7a65726f206578697420636f646520312e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f76656e762f6c69622f707974686f6e332e31312f736974652d7061636b616765732f616972666c6f772f70726f7669646572732f7374616e646172642f6f70657261746f72732f626173682e7079222c226c696e656e6f223a3232352c226e616d65223a2265786563757465227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/-1/1/choose', 973, 211, '67b8cacf76bce0b8c73fbb2f824d2f47/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3739393238345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3739393533305a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3830303531365a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b2763686f73656e277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3830303733305a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28277061737365645f6f766572272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31322e3239343136365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('9e3f06b601d14e87b1dd83f33537aeff/0/1/load', 311, 3, '4562d8e8dff46686f16a372caaef05a4/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3536313637325a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3534333734375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/1/1/load', 311, 1, 'c7b0a5d76c340f630332b8e449a5563b/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3638353639305a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3637383135345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/1/1/load', 575, 4, 'ebd73a5196fadcee24dbdc055f2037a2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3737393532315a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3737363336385a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d6479797536356c6e2f686f6d652f666574636865642f636132373438333265363731326638356664653533646234386133363264613532643936316163613937353563303830306161323361353135326535333566312f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/0/1/load', 311, 4, '8eb7d17e44dbb1278de804ad6b060474/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3930373331305a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3930343338365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/0/1/load', 311, 5, 'de4314d30fd7fa125eb827159a075e0b/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3836333732395a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3835373530385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('349dd978f2914aabbcc504b9348024a0/-1/1/clean_up', 789, 2, 'acfcec49200b27439b584b0b7d2c0675/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3935343635305a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3935353036335a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3936333236305a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35332e3936343436375a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/-1/1/publish', 204, 1, '3e5d9810b72d4d9260f37d65902cae67/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3232383432375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/1/clean_up', 789, 5, 'e8f2048301c8193370c3a3916c9f8d85/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3134383235395a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3134383635385a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3135393238355a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3135393339385a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/-1/1/clean_up', 789, 4, 'fa93c5106b26f5c5a4206bfb5aa861a5/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3137383830305a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3138313738395a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3138333633395a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3138363339385a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('3fb2e9d18aee49dab26ead5ac2b644c0/-1/1/clean_up', 786, 1, 'f858e30e2e0280864ca006c32b206137/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3431373137315a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3431373537335a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420676f6f6420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3432313833355a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3432313936335a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('b98e7f86793b4861bc12bc64eea6c01f/-1/1/count', 215, 6, 'f5e714cd4418eec49329843c71ebe6df/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35342e3632303337335a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b5b276f7264657273272c20315d5d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('df267057a0aa4bd18c38023100f1714b/-1/1/publish', 204, 4, 'b0ca04d62a31661f3262b5c43fea2d6b/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35362e3138373539325a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/0/2/load', 311, 5, 'f0b601989ce0e3e089537abc1f5956e1/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3030383437345a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3939363232305a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/1/2/load', 311, 5, '393536e7d6143b0fc9fb954e11034ee5/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3033363733335a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3032323837335a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/2/route', 967, 5, 'd270d8841ed0eb7a7ad68bc1b6690f56/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3632363137335a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3632363233385a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3632363538345a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3632363731325a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35372e3730363235305a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('0e375e1afb4a4968902a48ad49b0e766/-1/1/work', 201, 210, '2aecb0894730521191ded0199b97b6d5/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3632363631385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/-1/1/rescheduled', 368, 211, '38120705ecee7c94a8d174a6543c103d/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3939333137315a222c226c6576656c223a22696e666f222c226576656e74223a22506f6b696e672063616c6c61626c653a203c66756e6374696f6e2072657363686564756c65642061742030783766323930363737333838303e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e73656e736f722e4465636f726174656453656e736f724f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3939333336305a222c226c6576656c223a22696e666f222c226576656e74223a2252657363686564756c696e67207461736b2c206d61726b696e67207461736b2061732055505f464f525f52455343484544554c45222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/1/publish', 204, 5, '086a34c1e7de7b9b4988e0d0f2df7df5/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3330393235345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('1d4f0e1aa68e423493c0076bed321ccc/-1/2/clean_up', 789, 5, '3a962048c21efc48489d5b635e50b7eb/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3531313230385a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3531323032375a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3531363539385a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3531383934335a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('6c86b33d68c347458f28ea6e072a0d0a/-1/1/count', 215, 7, '377fb1cdaafa4e3edfdd12d1ee073f6e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35303a35382e3834373633365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b5b276f7264657273272c20315d5d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/-1/1/deferred', 173, 211, '6c4d85f8688e16372554e69d4b865543/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3932353232355a222c226c6576656c223a22696e666f222c226576656e74223a2250617573696e67207461736b2061732044454645525245442e20222c226c6f67676572223a227461736b222c226461675f6964223a2277616974696e67222c227461736b5f6964223a226465666572726564222c2272756e5f6964223a22756e6465725f776179227d0a');
INSERT INTO public.log_piece VALUES ('1694543c5037434780f1acdf6a6991f3/-1/1/work', 201, 10, 'fdf5ead4aa1a862f461daef5d2090d0c/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3632393138315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/0/1/running', 201, 211, 'a6ec4d136c6b8a989e9044d650c93e93/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3834393534375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/-1/1/retrying', 480, 211, '4cd6ce5731046c3f4de91138260e5e11/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31322e3335373539375a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a22436f6e6e656374696f6e4572726f72222c226578635f76616c7565223a225468652077617265686f75736520697320627573792e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d6479797536356c6e2f686f6d652f666574636865642f636132373438333265363731326638356664653533646234386133363264613532643936316163613937353563303830306161323361353135326535333566312f756e66696e69736865642e7079222c226c696e656e6f223a33372c226e616d65223a227265747279696e67227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('104f151e01f9496f8881e56943acdbbc/1/1/running', 100, 211, '19932efc4ecf516c023458090cc61ad9/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31312e3935313738315a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('e4ed2e0b0ead45f6ba1fd5a330b3e89c/-1/1/work', 100, 213, '1004d6b87d5f1da0dcd2364f981bdb8f/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31322e3530333039395a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('4543e80e05204d4f95cdc2af31256a54/-1/1/work', 100, 11, 'a443d98a8a56f3b6d8a2472a1f2458d2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a31322e3630383038305a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('9f1ea261bc454236afb2b2d05bb551e7/-1/1/choose', 973, 215, '3616762c0de8637cb8e7060e18218f2c/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430373a35313a32322e3430333838345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a32322e3430343034395a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a32322e3430343633395a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b2763686f73656e277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a32322e3430343831315a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28277061737365645f6f766572272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430373a35313a32322e3436353230345a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');


--
-- Data for Name: notice; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.notice VALUES (1, '{"format":1,"id":"6537ed7ecabe4fd0b800e1c67491fdb1","event":"run_not_accepted","text":"orders failed ended failed and was not accepted: REPAIR.","dag_id":"orders","run_id":"failed","logical_date":null,"ended_at":"2026-12-30T07:50:54.084468Z","state":"failed","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."],"owners":{"dag":"sales"}}', 5, '2026-12-30 07:51:26.072063+00', '2026-12-30 07:50:54.084468+00');
INSERT INTO public.notice VALUES (2, '{"format":1,"id":"4061d32d76c84c00a4d5d2ca1b40a45c","event":"run_not_accepted","text":"orders false_green ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"false_green","logical_date":null,"ended_at":"2026-12-30T07:50:54.232025Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 07:51:26.476673+00', '2026-12-30 07:50:54.232025+00');
INSERT INTO public.notice VALUES (3, '{"format":1,"id":"239c6aaf54894e2eae8e09d6a431b796","event":"run_not_accepted","text":"orders cleared ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"cleared","logical_date":null,"ended_at":"2026-12-30T07:50:54.232025Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 07:51:26.711965+00', '2026-12-30 07:50:54.232025+00');
INSERT INTO public.notice VALUES (5, '{"format":1,"id":"b32b0ad245894808ba87a891a5a2e60c","event":"run_not_accepted","text":"orders marked ended success and was not accepted: HOLD.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T07:50:56.214013Z","state":"success","decision":"HOLD","reasons":["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."],"owners":{"dag":"sales"}}', 5, '2026-12-30 07:51:28.539395+00', '2026-12-30 07:50:56.214013+00');
INSERT INTO public.notice VALUES (4, '{"format":1,"id":"718fe1d746b9401da467639bf116774d","event":"run_not_accepted","text":"orders marked ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T07:50:54.351172Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 07:51:26.921853+00', '2026-12-30 07:50:54.351172+00');


--
-- Data for Name: owner; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.owner VALUES ('c45abbf1aa774bd5ba806ba15aeb7ad8', true, 'recorder', 14317, '2026-12-30 07:51:17.121093+00', '2026-12-30 07:52:17.121093+00');


--
-- Data for Name: pool; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.pool VALUES ('default_pool', 128, 'Default pool', false);
INSERT INTO public.pool VALUES ('warehouse', 2, 'Connections', true);
INSERT INTO public.pool VALUES ('closed', 0, NULL, false);


--
-- Data for Name: queued_event; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.queued_event VALUES ('priced', 2, 1, '2026-12-30 07:50:54.477436+00', true);
INSERT INTO public.queued_event VALUES ('priced', 5, 1, '2026-12-30 07:50:58.604379+00', true);


--
-- Data for Name: rendered_fields; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.rendered_fields VALUES (2, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (1, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (3, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (5, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (3, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (1, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (2, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (3, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (3, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (1, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (1, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (4, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (4, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (3, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test stuck != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (2, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (1, 'publish', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (1, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test good != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (6, 'count', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'publish', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (5, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (5, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (5, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (5, 'publish', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (5, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (7, 'count', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (8, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (8, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (8, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (8, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (8, 'publish', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (8, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test good != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (210, 'work', -1, '{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (10, 'work', -1, '{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'running', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"held":false}}');
INSERT INTO public.rendered_fields VALUES (211, 'running', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"held":true}}');
INSERT INTO public.rendered_fields VALUES (211, 'rescheduled', -1, '{"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'retrying', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (213, 'work', -1, '{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (11, 'work', -1, '{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (214, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (214, 'chosen', -1, '{"templates_dict":null,"op_args":[true],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (215, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');


--
-- Data for Name: revoked_token; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.revoked_token VALUES ('b7375468e2864e859d2cf9a696843a9a', '2058-09-07 09:37:31+00');


--
-- Data for Name: task_instance; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.task_instance VALUES (8, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:51:03.609766+00', '2026-12-30 07:51:03.609766+00', 0, '2026-12-30 07:51:03.609766+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:51:03.38094+00', '2026-12-30 07:51:03.38094+00', '2026-12-30 07:51:03.449813+00', '2026-12-30 07:51:03.515726+00', 0.065913, '2026-12-30 07:51:03.515826+00', 'recorder', 15131, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:51:03.811715+00', '2026-12-30 07:51:03.811715+00', '2026-12-30 07:51:03.821721+00', '2026-12-30 07:51:03.863357+00', 0.041636, '2026-12-30 07:51:03.863645+00', 'recorder', 15141, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:52.50588+00', '2026-12-30 07:50:52.872857+00', 0.366977, '2026-12-30 07:50:52.872857+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:52.285278+00', '2026-12-30 07:50:52.285278+00', '2026-12-30 07:50:52.3996+00', '2026-12-30 07:50:52.872857+00', 0.473257, '2026-12-30 07:50:52.872857+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.383788+00', '2026-12-30 07:50:53.851813+00', 0.468025, '2026-12-30 07:50:53.851813+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:52.321207+00', '2026-12-30 07:50:52.50588+00', '2026-12-30 07:50:52.927495+00', 0.421615, '2026-12-30 07:50:52.927495+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:52.3996+00', '2026-12-30 07:50:52.3996+00', '2026-12-30 07:50:52.570631+00', '2026-12-30 07:50:52.927495+00', 0.356864, '2026-12-30 07:50:52.927495+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:52.3524+00', '2026-12-30 07:50:52.3524+00', '2026-12-30 07:50:52.50588+00', '2026-12-30 07:50:52.927495+00', 0.421615, '2026-12-30 07:50:52.927495+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:52.872857+00', '2026-12-30 07:50:52.872857+00', '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:53.136746+00', 0.209251, '2026-12-30 07:50:53.136746+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-dyyu65ln/home/fetched/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.383788+00', '2026-12-30 07:50:53.745987+00', 0.362199, '2026-12-30 07:50:53.745987+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.136746+00', '2026-12-30 07:50:53.136746+00', 0, '2026-12-30 07:50:53.136746+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:50:56.104201+00', '2026-12-30 07:50:56.104201+00', '2026-12-30 07:50:56.143033+00', '2026-12-30 07:50:56.214013+00', 0.07098, '2026-12-30 07:50:56.214013+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:53.008361+00', '2026-12-30 07:50:53.187961+00', 0.1796, '2026-12-30 07:50:53.187961+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-dyyu65ln/home/fetched/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 07:50:53.136746+00', '2026-12-30 07:50:53.136746+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.745987+00', 0.501632, '2026-12-30 07:50:53.745987+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'publish', -1, 0, 'upstream_failed', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.745987+00', 0, '2026-12-30 07:50:53.745987+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'publish', -1, 0, 'upstream_failed', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.745987+00', 0, '2026-12-30 07:50:53.745987+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.136746+00', '2026-12-30 07:50:53.136746+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.798309+00', 0.553954, '2026-12-30 07:50:53.798309+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.92512+00', '2026-12-30 07:50:54.232025+00', 0.306905, '2026-12-30 07:50:54.232025+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:50:58.146561+00', '2026-12-30 07:50:58.146561+00', '2026-12-30 07:50:58.217674+00', '2026-12-30 07:50:58.388585+00', 0.170911, '2026-12-30 07:50:58.388585+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:54.066237+00', '2026-12-30 07:50:54.232025+00', 0.165788, '2026-12-30 07:50:54.232025+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'clean_up', -1, 1, 'failed', '{"why":"raised","detail":"AirflowException: Bash command failed. The command returned a non-zero exit code 1."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/venv/lib/python3.11/site-packages/airflow/providers/standard/operators/bash.py", line 225, in execute
    raise AirflowException(
airflow.sdk.exceptions.AirflowException: Bash command failed. The command returned a non-zero exit code 1.', '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.745987+00', '2026-12-30 07:50:53.92512+00', '2026-12-30 07:50:54.084468+00', 0.159348, '2026-12-30 07:50:54.084468+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:50:54.232025+00', '2026-12-30 07:50:54.232025+00', '2026-12-30 07:50:54.385066+00', '2026-12-30 07:50:54.477436+00', 0.09237, '2026-12-30 07:50:54.477436+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'route', -1, 2, 'success', '{"why":"succeeded"}', 1, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:57.535927+00', '2026-12-30 07:50:57.535927+00', '2026-12-30 07:50:57.611579+00', '2026-12-30 07:50:57.758601+00', 0.147022, '2026-12-30 07:50:57.758601+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:57.758601+00', '2026-12-30 07:50:57.758601+00', 0, '2026-12-30 07:50:57.758601+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', 0, '2026-12-30 07:50:53.187961+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 0, NULL, NULL, '2026-12-30 07:51:03.863645+00', '2026-12-30 07:51:03.863645+00', '2026-12-30 07:51:03.879317+00', '2026-12-30 07:51:03.985923+00', 0.106606, '2026-12-30 07:51:03.989835+00', 'recorder', 15143, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:52.872857+00', '2026-12-30 07:50:52.872857+00', '2026-12-30 07:50:53.008361+00', '2026-12-30 07:50:53.187961+00', 0.1796, '2026-12-30 07:50:53.187961+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', 0, '2026-12-30 07:50:53.187961+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:54.160263+00', '2026-12-30 07:50:54.351172+00', 0.190909, '2026-12-30 07:50:54.351172+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:51:03.515826+00', '2026-12-30 07:51:03.515826+00', '2026-12-30 07:51:03.527709+00', '2026-12-30 07:51:03.609311+00', 0.081602, '2026-12-30 07:51:03.609766+00', 'recorder', 15133, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'route', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:06.944135+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:53.102242+00', '2026-12-30 07:50:53.244355+00', 0.142113, '2026-12-30 07:50:53.244355+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.244355+00', 0, '2026-12-30 07:50:53.244355+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'small', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:06.944135+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'large', -1, 0, 'none', NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:06.944135+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.635054+00', '2026-12-30 07:50:54.160263+00', 0.525209, '2026-12-30 07:50:54.160263+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'done', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:06.944135+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.383788+00', '2026-12-30 07:50:53.92512+00', 0.541332, '2026-12-30 07:50:53.92512+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'load', 1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:51:03.609766+00', '2026-12-30 07:51:03.609766+00', '2026-12-30 07:51:03.635203+00', '2026-12-30 07:51:03.788977+00', 0.153774, '2026-12-30 07:51:03.78939+00', 'recorder', 15138, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:51:03.609766+00', '2026-12-30 07:51:03.609766+00', '2026-12-30 07:51:03.632797+00', '2026-12-30 07:51:03.811521+00', 0.178724, '2026-12-30 07:51:03.811715+00', 'recorder', 15137, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'clean_up', -1, 2, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 1, NULL, NULL, '2026-12-30 07:50:58.388585+00', '2026-12-30 07:50:58.388585+00', '2026-12-30 07:50:58.463869+00', '2026-12-30 07:50:58.604379+00', 0.14051, '2026-12-30 07:50:58.604379+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (6, 'count', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:54.53272+00', '2026-12-30 07:50:54.53272+00', '2026-12-30 07:50:54.605925+00', '2026-12-30 07:50:54.690201+00', 0.084276, '2026-12-30 07:50:54.690201+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'load', 1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.187961+00', '2026-12-30 07:50:53.383788+00', '2026-12-30 07:50:53.953405+00', 0.569617, '2026-12-30 07:50:53.953405+00', 'recorder', NULL, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'load', 1, 1, 'success', '{"why":"marked","detail":"it was failed until 2026-12-30 07:50:56 UTC","by":"recorder"}', 0, NULL, NULL, '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.635054+00', '2026-12-30 07:50:53.953405+00', 0.318351, '2026-12-30 07:50:56.07898+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, 'Loaded by hand');
INSERT INTO public.task_instance VALUES (12, 'work', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:08.460459+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'load', 0, 2, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 07:50:57.758601+00', '2026-12-30 07:50:57.758601+00', '2026-12-30 07:50:57.799215+00', '2026-12-30 07:50:58.119508+00', 0.320293, '2026-12-30 07:50:58.119508+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (7, 'count', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:58.728436+00', '2026-12-30 07:50:58.728436+00', '2026-12-30 07:50:58.839558+00', '2026-12-30 07:50:58.919039+00', 0.079481, '2026-12-30 07:50:58.919039+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'load', 1, 2, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 07:50:57.758601+00', '2026-12-30 07:50:57.758601+00', '2026-12-30 07:50:57.799215+00', '2026-12-30 07:50:58.146561+00', 0.347346, '2026-12-30 07:50:58.146561+00', 'recorder', NULL, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'running', 0, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'chosen', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.367366+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'running', 1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'deferred', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', 'Defers', 'Defers', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'retrying', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'rescheduled', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.sensor', 'DecoratedSensorOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'passed_over', -1, 0, 'skipped', '{"why":"branch","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, NULL, NULL, '2026-12-30 07:51:12.421862+00', '2026-12-30 07:51:12.421862+00', 0, '2026-12-30 07:51:12.421862+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (10, 'work', -1, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:11.311825+00', '2026-12-30 07:51:12.277624+00', 0.965799, '2026-12-30 07:51:12.277624+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (11, 'work', -1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 07:51:12.421862+00', '2026-12-30 07:51:12.421862+00', '2026-12-30 07:51:12.573875+00', NULL, NULL, '2026-12-30 07:51:12.573875+00', 'recorder', NULL, NULL, 'a443d98a8a56f3b6d8a2472a1f2458d2', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/484231f6598c6f79', '2026-12-30 07:51:23.69473+00', NULL);
INSERT INTO public.task_instance VALUES (210, 'work', -1, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:11.142973+00', '2026-12-30 07:51:11.311825+00', '2026-12-30 07:51:12.261292+00', 0.949467, '2026-12-30 07:51:12.261292+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'pooled', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'closed', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'chosen', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'choose', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'passed_over', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.458163+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'pooled', -1, 1, 'scheduled', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 07:51:11.417297+00', NULL, NULL, NULL, NULL, '2026-12-30 07:51:11.417297+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'closed', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (214, 'choose', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["chosen"]}', NULL, '2026-12-30 07:51:16.900683+00', '2026-12-30 07:51:16.900683+00', '2026-12-30 07:51:16.979522+00', '2026-12-30 07:51:17.089743+00', 0.110221, '2026-12-30 07:51:17.089887+00', 'recorder', 15351, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'choose', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["chosen"]}', NULL, '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.698923+00', '2026-12-30 07:51:12.421862+00', 0.722939, '2026-12-30 07:51:12.421862+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'running', 0, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.698923+00', '2026-12-30 07:51:12.421862+00', 0.722939, '2026-12-30 07:51:12.421862+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'retrying', -1, 1, 'up_for_retry', '{"why":"raised","detail":"ConnectionError: The warehouse is busy."}', 1, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-dyyu65ln/home/fetched/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/unfinished.py", line 37, in retrying
    raise ConnectionError("The warehouse is busy.")
ConnectionError: The warehouse is busy.', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.883578+00', '2026-12-30 07:51:12.421862+00', 0.538284, '2026-12-30 07:51:12.421862+00', 'recorder', NULL, NULL, NULL, NULL, false, '2026-12-30 08:51:12.421862+00', 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (214, 'passed_over', -1, 0, 'skipped', '{"why":"branch","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, NULL, NULL, '2026-12-30 07:51:17.089887+00', '2026-12-30 07:51:17.089887+00', 0, '2026-12-30 07:51:17.089887+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (214, 'chosen', -1, 1, 'running', '{"why":"rule","rule":"all_success","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, '2026-12-30 07:51:17.089887+00', '2026-12-30 07:51:17.089887+00', '2026-12-30 07:51:17.127181+00', NULL, NULL, '2026-12-30 07:51:17.197436+00', 'recorder', 15352, NULL, '06a790490b64c24a80f8559fcdce9f1c', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'chosen', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:19.415183+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'deferred', -1, 1, 'deferred', '{"why":"deferred","detail":"Released"}', 0, NULL, NULL, '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.883578+00', NULL, NULL, '2026-12-30 07:51:12.102766+00', 'recorder', NULL, NULL, 'f820ddbc0b3dc4de81c36564fe5d40e5', NULL, false, NULL, 0, NULL, 0, '{"classpath":"holding.Released","next_method":"resume","trigger_kwargs":{"word":"fired"},"next_kwargs":{"kept":{"rows":3}}}', NULL, 'default_pool', 1, 'default', 'Defers', 'Defers', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'passed_over', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 07:51:19.415183+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'rescheduled', -1, 1, 'up_for_reschedule', '{"why":"rescheduled"}', 0, NULL, NULL, '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.883578+00', NULL, NULL, '2026-12-30 07:51:12.277624+00', 'recorder', NULL, NULL, NULL, NULL, false, '2026-12-30 08:51:11.993242+00', 1, '2026-12-30 07:51:11.883578+00', 0, NULL, NULL, 'default_pool', 1, 'default', '@task.sensor', 'DecoratedSensorOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'choose', -1, 1, 'queued', '{"why":"no_parents"}', 0, NULL, NULL, '2026-12-30 07:51:19.440583+00', '2026-12-30 07:51:19.440583+00', NULL, NULL, NULL, '2026-12-30 07:51:19.440583+00', NULL, NULL, NULL, '3616762c0de8637cb8e7060e18218f2c', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'pods', '@task.branch', '_BranchPythonDecoratedOperator', NULL, 'recorder/2ed4df65226a4c32', '2026-12-30 07:51:22.482472+00', NULL);
INSERT INTO public.task_instance VALUES (211, 'running', 1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.417297+00', '2026-12-30 07:51:11.698923+00', NULL, NULL, '2026-12-30 07:51:11.698923+00', 'recorder', NULL, NULL, '19932efc4ecf516c023458090cc61ad9', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/a57e8256241aab5f', '2026-12-30 07:51:23.033473+00', NULL);
INSERT INTO public.task_instance VALUES (213, 'work', -1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 07:51:12.277624+00', '2026-12-30 07:51:12.277624+00', '2026-12-30 07:51:12.421862+00', NULL, NULL, '2026-12-30 07:51:12.421862+00', 'recorder', NULL, NULL, '1004d6b87d5f1da0dcd2364f981bdb8f', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/7e6af5d86ac8adc8', '2026-12-30 07:51:23.576275+00', NULL);


--
-- Data for Name: task_state; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.task_state VALUES (211, 'retrying', -1, 'job', '2026-12-30 07:51:12.339748+00', NULL, '"job-7"');


--
-- Data for Name: task_try; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.task_try VALUES (5, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:53.953405+00', '2026-12-30 07:50:54.160263+00', '2026-12-30 07:50:54.232025+00', 0.071762, '2026-12-30 07:50:57.479274+00', 'recorder', NULL, NULL, 1);
INSERT INTO public.task_try VALUES (5, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.661572+00', '2026-12-30 07:50:54.160263+00', 0.498691, '2026-12-30 07:50:57.479274+00', 'recorder', NULL, 'north', 1);
INSERT INTO public.task_try VALUES (5, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-dyyu65ln/home/fetched/ca274832e6712f85fde53db48a362da52d961aca9755c0800aa23a5152e535f1/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.244355+00', '2026-12-30 07:50:53.635054+00', '2026-12-30 07:50:53.953405+00', 0.318351, '2026-12-30 07:50:57.479274+00', 'recorder', NULL, 'south', 1);
INSERT INTO public.task_try VALUES (5, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:52.927495+00', '2026-12-30 07:50:53.052534+00', '2026-12-30 07:50:53.244355+00', 0.191821, '2026-12-30 07:50:57.479274+00', 'recorder', NULL, NULL, 1);


--
-- Data for Name: variable; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.variable VALUES ('region', 'gAAAAABrNLfVagPZyyDOR-9Ob42TkKCWkyOzePzlnGDqQ42q6N1FciFdmefmFYltA1fBXDNNBdeeqykQjnq1WW98-tMi9aUcfA==', 'Where orders come from');
INSERT INTO public.variable VALUES ('api_token', 'gAAAAABrNLfYysoQmktC8ABVx7rKZt5p9YWz4cnF1_CEuVaLL_scbN5ECHtnxrY1TsWYDmd7jncj8CPLOuuyPc7mTO6V8G0TAQ==', NULL);


--
-- Data for Name: verdag_version; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.verdag_version VALUES ('0001');


--
-- Data for Name: verdict; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.verdict VALUES (1, 3, 'failed', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."]', '2026-12-30 07:50:54.084468+00');
INSERT INTO public.verdict VALUES (2, 2, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 07:50:54.232025+00');
INSERT INTO public.verdict VALUES (3, 5, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 07:50:54.232025+00');
INSERT INTO public.verdict VALUES (4, 4, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 07:50:54.351172+00');
INSERT INTO public.verdict VALUES (5, 1, 'success', 'ACCEPT', '[]', '2026-12-30 07:50:54.477436+00');
INSERT INTO public.verdict VALUES (6, 6, 'success', 'ACCEPT', '[]', '2026-12-30 07:50:54.690201+00');
INSERT INTO public.verdict VALUES (7, 4, 'success', 'HOLD', '["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."]', '2026-12-30 07:50:56.214013+00');
INSERT INTO public.verdict VALUES (8, 5, 'success', 'ACCEPT', '[]', '2026-12-30 07:50:58.604379+00');
INSERT INTO public.verdict VALUES (9, 7, 'success', 'ACCEPT', '[]', '2026-12-30 07:50:58.919039+00');
INSERT INTO public.verdict VALUES (10, 8, 'success', 'ACCEPT', '[]', '2026-12-30 07:51:03.989835+00');
INSERT INTO public.verdict VALUES (11, 210, 'success', 'ACCEPT', '[]', '2026-12-30 07:51:12.261292+00');
INSERT INTO public.verdict VALUES (12, 10, 'success', 'ACCEPT', '[]', '2026-12-30 07:51:12.277624+00');


--
-- Data for Name: xcom; Type: TABLE DATA; Schema: public; Owner: -
--

INSERT INTO public.xcom VALUES (1, 'extract', -1, 'source', false, '2026-12-30 07:50:52.776192+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (2, 'extract', -1, 'source', false, '2026-12-30 07:50:52.773287+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (2, 'extract', -1, 'return_value', false, '2026-12-30 07:50:52.803884+00', '["north","south"]');
INSERT INTO public.xcom VALUES (5, 'extract', -1, 'source', false, '2026-12-30 07:50:52.816546+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (3, 'extract', -1, 'source', false, '2026-12-30 07:50:52.816372+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (1, 'extract', -1, 'return_value', false, '2026-12-30 07:50:52.816143+00', '["north","south"]');
INSERT INTO public.xcom VALUES (3, 'extract', -1, 'return_value', false, '2026-12-30 07:50:52.849756+00', '["north","south"]');
INSERT INTO public.xcom VALUES (5, 'extract', -1, 'return_value', false, '2026-12-30 07:50:52.850005+00', '["north","south"]');
INSERT INTO public.xcom VALUES (4, 'extract', -1, 'source', false, '2026-12-30 07:50:52.860682+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (4, 'extract', -1, 'return_value', false, '2026-12-30 07:50:52.893374+00', '["north","south"]');
INSERT INTO public.xcom VALUES (2, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:50:53.006612+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (2, 'route', -1, 'return_value', false, '2026-12-30 07:50:53.068446+00', '"load"');
INSERT INTO public.xcom VALUES (3, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:50:53.127519+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (1, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:50:53.142866+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (3, 'route', -1, 'return_value', false, '2026-12-30 07:50:53.150504+00', '"load"');
INSERT INTO public.xcom VALUES (1, 'route', -1, 'return_value', false, '2026-12-30 07:50:53.17645+00', '"load"');
INSERT INTO public.xcom VALUES (4, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:50:53.182049+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (4, 'route', -1, 'return_value', false, '2026-12-30 07:50:53.214944+00', '"load"');
INSERT INTO public.xcom VALUES (2, 'load', 0, 'return_value', false, '2026-12-30 07:50:53.634727+00', '5');
INSERT INTO public.xcom VALUES (3, 'load', 0, 'return_value', false, '2026-12-30 07:50:53.751827+00', '5');
INSERT INTO public.xcom VALUES (1, 'load', 0, 'return_value', false, '2026-12-30 07:50:53.852257+00', '5');
INSERT INTO public.xcom VALUES (1, 'load', 1, 'return_value', false, '2026-12-30 07:50:53.885738+00', '5');
INSERT INTO public.xcom VALUES (4, 'load', 0, 'return_value', false, '2026-12-30 07:50:54.029567+00', '5');
INSERT INTO public.xcom VALUES (2, 'clean_up', -1, 'return_value', false, '2026-12-30 07:50:54.064354+00', '""');
INSERT INTO public.xcom VALUES (4, 'clean_up', -1, 'return_value', false, '2026-12-30 07:50:54.261583+00', '""');
INSERT INTO public.xcom VALUES (1, 'clean_up', -1, 'return_value', false, '2026-12-30 07:50:54.437725+00', '""');
INSERT INTO public.xcom VALUES (6, 'count', -1, 'return_value', false, '2026-12-30 07:50:54.666301+00', '[["orders",1]]');
INSERT INTO public.xcom VALUES (5, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:50:57.680378+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (5, 'route', -1, 'return_value', false, '2026-12-30 07:50:57.693555+00', '"load"');
INSERT INTO public.xcom VALUES (5, 'load', 0, 'return_value', false, '2026-12-30 07:50:58.065769+00', '5');
INSERT INTO public.xcom VALUES (5, 'load', 1, 'return_value', false, '2026-12-30 07:50:58.098912+00', '5');
INSERT INTO public.xcom VALUES (5, 'clean_up', -1, 'return_value', false, '2026-12-30 07:50:58.550428+00', '""');
INSERT INTO public.xcom VALUES (7, 'count', -1, 'return_value', false, '2026-12-30 07:50:58.896493+00', '[["orders",1]]');
INSERT INTO public.xcom VALUES (8, 'extract', -1, 'source', false, '2026-12-30 07:51:03.498781+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (8, 'extract', -1, 'return_value', false, '2026-12-30 07:51:03.51097+00', '["north","south"]');
INSERT INTO public.xcom VALUES (8, 'route', -1, 'skipmixin_key', false, '2026-12-30 07:51:03.598735+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (8, 'route', -1, 'return_value', false, '2026-12-30 07:51:03.602293+00', '"load"');
INSERT INTO public.xcom VALUES (8, 'load', 1, 'return_value', false, '2026-12-30 07:51:03.771116+00', '5');
INSERT INTO public.xcom VALUES (8, 'load', 0, 'return_value', false, '2026-12-30 07:51:03.779724+00', '5');
INSERT INTO public.xcom VALUES (8, 'clean_up', -1, 'return_value', false, '2026-12-30 07:51:03.980708+00', '""');
INSERT INTO public.xcom VALUES (210, 'work', -1, 'return_value', false, '2026-12-30 07:51:11.898818+00', '1');
INSERT INTO public.xcom VALUES (10, 'work', -1, 'return_value', false, '2026-12-30 07:51:11.969003+00', '1');
INSERT INTO public.xcom VALUES (211, 'choose', -1, 'skipmixin_key', false, '2026-12-30 07:51:12.094194+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (211, 'running', 0, 'return_value', false, '2026-12-30 07:51:12.147289+00', '1');
INSERT INTO public.xcom VALUES (211, 'choose', -1, 'return_value', false, '2026-12-30 07:51:12.257903+00', '"chosen"');
INSERT INTO public.xcom VALUES (214, 'choose', -1, 'skipmixin_key', false, '2026-12-30 07:51:17.020119+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (214, 'choose', -1, 'return_value', false, '2026-12-30 07:51:17.064021+00', '"chosen"');
INSERT INTO public.xcom VALUES (215, 'choose', -1, 'skipmixin_key', false, '2026-12-30 07:51:22.431327+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (215, 'choose', -1, 'return_value', false, '2026-12-30 07:51:22.454617+00', '"chosen"');


--
-- Name: asset_alias_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.asset_alias_key_seq', 1, true);


--
-- Name: asset_event_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.asset_event_key_seq', 6, true);


--
-- Name: asset_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.asset_key_seq', 4, true);


--
-- Name: asset_reference_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.asset_reference_key_seq', 6, true);


--
-- Name: backfill_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.backfill_key_seq', 1, true);


--
-- Name: dag_run_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dag_run_key_seq', 215, true);


--
-- Name: dag_version_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.dag_version_key_seq', 14, true);


--
-- Name: event_log_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.event_log_key_seq', 228, true);


--
-- Name: import_error_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.import_error_key_seq', 1, true);


--
-- Name: inbox_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.inbox_key_seq', 87, true);


--
-- Name: notice_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.notice_key_seq', 5, true);


--
-- Name: verdict_key_seq; Type: SEQUENCE SET; Schema: public; Owner: -
--

SELECT pg_catalog.setval('public.verdict_key_seq', 12, true);


--
-- Name: account pk_account; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.account
    ADD CONSTRAINT pk_account PRIMARY KEY (name);


--
-- Name: alias_asset pk_alias_asset; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT pk_alias_asset PRIMARY KEY (alias_key, asset_key);


--
-- Name: alias_event pk_alias_event; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT pk_alias_event PRIMARY KEY (alias_key, event_key);


--
-- Name: asset pk_asset; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset
    ADD CONSTRAINT pk_asset PRIMARY KEY (key);


--
-- Name: asset_alias pk_asset_alias; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_alias
    ADD CONSTRAINT pk_asset_alias PRIMARY KEY (key);


--
-- Name: asset_event pk_asset_event; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT pk_asset_event PRIMARY KEY (key);


--
-- Name: asset_reference pk_asset_reference; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_reference
    ADD CONSTRAINT pk_asset_reference PRIMARY KEY (key);


--
-- Name: asset_state pk_asset_state; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_state
    ADD CONSTRAINT pk_asset_state PRIMARY KEY (identity, standalone, key);


--
-- Name: backfill pk_backfill; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT pk_backfill PRIMARY KEY (key);


--
-- Name: backfill_slot pk_backfill_slot; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backfill_slot
    ADD CONSTRAINT pk_backfill_slot PRIMARY KEY (backfill_key, "position");


--
-- Name: busy_agent pk_busy_agent; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.busy_agent
    ADD CONSTRAINT pk_busy_agent PRIMARY KEY (token);


--
-- Name: code_blob pk_code_blob; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.code_blob
    ADD CONSTRAINT pk_code_blob PRIMARY KEY (sha256);


--
-- Name: code_snapshot pk_code_snapshot; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.code_snapshot
    ADD CONSTRAINT pk_code_snapshot PRIMARY KEY (digest);


--
-- Name: connection pk_connection; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.connection
    ADD CONSTRAINT pk_connection PRIMARY KEY (conn_id);


--
-- Name: consumed_event pk_consumed_event; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT pk_consumed_event PRIMARY KEY (run_key, event_key);


--
-- Name: dag pk_dag; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag
    ADD CONSTRAINT pk_dag PRIMARY KEY (dag_id);


--
-- Name: dag_file pk_dag_file; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_file
    ADD CONSTRAINT pk_dag_file PRIMARY KEY (file);


--
-- Name: dag_run pk_dag_run; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT pk_dag_run PRIMARY KEY (key);


--
-- Name: dag_tag pk_dag_tag; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_tag
    ADD CONSTRAINT pk_dag_tag PRIMARY KEY (dag_id, name);


--
-- Name: dag_version pk_dag_version; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT pk_dag_version PRIMARY KEY (key);


--
-- Name: event_log pk_event_log; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.event_log
    ADD CONSTRAINT pk_event_log PRIMARY KEY (key);


--
-- Name: favorite pk_favorite; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.favorite
    ADD CONSTRAINT pk_favorite PRIMARY KEY ("user", dag_id);


--
-- Name: held_update pk_held_update; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.held_update
    ADD CONSTRAINT pk_held_update PRIMARY KEY (run_key, task_id, map_index);


--
-- Name: import_error pk_import_error; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.import_error
    ADD CONSTRAINT pk_import_error PRIMARY KEY (key);


--
-- Name: inbox pk_inbox; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT pk_inbox PRIMARY KEY (key);


--
-- Name: log_piece pk_log_piece; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT pk_log_piece PRIMARY KEY (log, stop);


--
-- Name: notice pk_notice; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.notice
    ADD CONSTRAINT pk_notice PRIMARY KEY (key);


--
-- Name: owner pk_owner; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.owner
    ADD CONSTRAINT pk_owner PRIMARY KEY (id);


--
-- Name: pool pk_pool; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.pool
    ADD CONSTRAINT pk_pool PRIMARY KEY (name);


--
-- Name: queued_event pk_queued_event; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT pk_queued_event PRIMARY KEY (dag_id, event_key);


--
-- Name: rendered_fields pk_rendered_fields; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rendered_fields
    ADD CONSTRAINT pk_rendered_fields PRIMARY KEY (run_key, task_id, map_index);


--
-- Name: revoked_token pk_revoked_token; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.revoked_token
    ADD CONSTRAINT pk_revoked_token PRIMARY KEY (id);


--
-- Name: task_instance pk_task_instance; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_instance
    ADD CONSTRAINT pk_task_instance PRIMARY KEY (run_key, task_id, map_index);


--
-- Name: task_state pk_task_state; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_state
    ADD CONSTRAINT pk_task_state PRIMARY KEY (run_key, task_id, map_index, key);


--
-- Name: task_try pk_task_try; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_try
    ADD CONSTRAINT pk_task_try PRIMARY KEY (run_key, task_id, map_index, try_number);


--
-- Name: variable pk_variable; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.variable
    ADD CONSTRAINT pk_variable PRIMARY KEY (key);


--
-- Name: verdict pk_verdict; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdict
    ADD CONSTRAINT pk_verdict PRIMARY KEY (key);


--
-- Name: xcom pk_xcom; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT pk_xcom PRIMARY KEY (run_key, task_id, map_index, key);


--
-- Name: asset_alias uq_asset_alias_name; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_alias
    ADD CONSTRAINT uq_asset_alias_name UNIQUE (name);


--
-- Name: asset uq_asset_identity; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset
    ADD CONSTRAINT uq_asset_identity UNIQUE (identity);


--
-- Name: dag_run uq_dag_run_dag_id_run_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT uq_dag_run_dag_id_run_id UNIQUE (dag_id, run_id);


--
-- Name: dag_version uq_dag_version_dag_id_number; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT uq_dag_version_dag_id_number UNIQUE (dag_id, number);


--
-- Name: dag_version uq_dag_version_uid; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT uq_dag_version_uid UNIQUE (uid);


--
-- Name: import_error uq_import_error_file; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.import_error
    ADD CONSTRAINT uq_import_error_file UNIQUE (file);


--
-- Name: log_piece uq_log_piece_piece_id; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT uq_log_piece_piece_id UNIQUE (piece_id);


--
-- Name: verdag_version verdag_version_pkey; Type: CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdag_version
    ADD CONSTRAINT verdag_version_pkey PRIMARY KEY (version_num);


--
-- Name: ix_alias_asset_asset_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_alias_asset_asset_key ON public.alias_asset USING btree (asset_key);


--
-- Name: ix_alias_event_event_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_alias_event_event_key ON public.alias_event USING btree (event_key);


--
-- Name: ix_asset_event_asset_key_created_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_event_asset_key_created_at ON public.asset_event USING btree (asset_key, created_at);


--
-- Name: ix_asset_event_source_dag_id_source_run_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_event_source_dag_id_source_run_id ON public.asset_event USING btree (source_dag_id, source_run_id);


--
-- Name: ix_asset_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_name ON public.asset USING hash (name);


--
-- Name: ix_asset_reference_dag_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_reference_dag_id ON public.asset_reference USING btree (dag_id);


--
-- Name: ix_asset_reference_name; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_reference_name ON public.asset_reference USING hash (name);


--
-- Name: ix_asset_reference_uri; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_reference_uri ON public.asset_reference USING hash (uri);


--
-- Name: ix_asset_uri; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_asset_uri ON public.asset USING hash (uri);


--
-- Name: ix_backfill_completed_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_backfill_completed_at ON public.backfill USING btree (completed_at);


--
-- Name: ix_backfill_dag_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_backfill_dag_id ON public.backfill USING btree (dag_id);


--
-- Name: ix_busy_agent_run_key_task_id_map_index; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_busy_agent_run_key_task_id_map_index ON public.busy_agent USING btree (run_key, task_id, map_index);


--
-- Name: ix_consumed_event_event_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_consumed_event_event_key ON public.consumed_event USING btree (event_key);


--
-- Name: ix_dag_file; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_file ON public.dag USING btree (file);


--
-- Name: ix_dag_file_compiled_from; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_file_compiled_from ON public.dag_file USING btree (compiled_from);


--
-- Name: ix_dag_is_paused_is_stale_next_run_after; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_is_paused_is_stale_next_run_after ON public.dag USING btree (is_paused, is_stale, next_run_after);


--
-- Name: ix_dag_run_backfill_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_run_backfill_id ON public.dag_run USING btree (backfill_id);


--
-- Name: ix_dag_run_dag_id_run_after; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_run_dag_id_run_after ON public.dag_run USING btree (dag_id, run_after);


--
-- Name: ix_dag_run_false_green; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_run_false_green ON public.dag_run USING btree (end_date) WHERE ((state = 'success'::text) AND (decision <> 'ACCEPT'::text));


--
-- Name: ix_dag_run_state_dag_id_run_after; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_run_state_dag_id_run_after ON public.dag_run USING btree (state, dag_id, run_after);


--
-- Name: ix_dag_run_version_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_run_version_key ON public.dag_run USING btree (version_key);


--
-- Name: ix_dag_version_dag_id_fingerprint; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_dag_version_dag_id_fingerprint ON public.dag_version USING btree (dag_id, fingerprint);


--
-- Name: ix_event_log_dag_id_created_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_event_log_dag_id_created_at ON public.event_log USING btree (dag_id, created_at);


--
-- Name: ix_inbox_run_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_inbox_run_key ON public.inbox USING btree (run_key);


--
-- Name: ix_log_piece_run_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_log_piece_run_key ON public.log_piece USING btree (run_key);


--
-- Name: ix_notice_due_at; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_notice_due_at ON public.notice USING btree (due_at);


--
-- Name: ix_queued_event_event_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_queued_event_event_key ON public.queued_event USING btree (event_key);


--
-- Name: ix_queued_event_weighed_dag_id; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_queued_event_weighed_dag_id ON public.queued_event USING btree (weighed, dag_id);


--
-- Name: ix_verdict_run_key; Type: INDEX; Schema: public; Owner: -
--

CREATE INDEX ix_verdict_run_key ON public.verdict USING btree (run_key);


--
-- Name: uq_dag_run_logical_date; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_dag_run_logical_date ON public.dag_run USING btree (dag_id, logical_date) WHERE (standalone = false);


--
-- Name: uq_task_instance_token; Type: INDEX; Schema: public; Owner: -
--

CREATE UNIQUE INDEX uq_task_instance_token ON public.task_instance USING btree (token) WHERE (token IS NOT NULL);


--
-- Name: alias_asset fk_alias_asset_alias_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT fk_alias_asset_alias_key FOREIGN KEY (alias_key) REFERENCES public.asset_alias(key) ON DELETE CASCADE;


--
-- Name: alias_asset fk_alias_asset_asset_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT fk_alias_asset_asset_key FOREIGN KEY (asset_key) REFERENCES public.asset(key) ON DELETE CASCADE;


--
-- Name: alias_event fk_alias_event_alias_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT fk_alias_event_alias_key FOREIGN KEY (alias_key) REFERENCES public.asset_alias(key) ON DELETE CASCADE;


--
-- Name: alias_event fk_alias_event_event_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT fk_alias_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;


--
-- Name: asset_event fk_asset_event_asset_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT fk_asset_event_asset_key FOREIGN KEY (asset_key) REFERENCES public.asset(key) ON DELETE CASCADE;


--
-- Name: asset_reference fk_asset_reference_dag_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.asset_reference
    ADD CONSTRAINT fk_asset_reference_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;


--
-- Name: backfill fk_backfill_dag_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT fk_backfill_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;


--
-- Name: backfill_slot fk_backfill_slot_backfill_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.backfill_slot
    ADD CONSTRAINT fk_backfill_slot_backfill_key FOREIGN KEY (backfill_key) REFERENCES public.backfill(key) ON DELETE CASCADE;


--
-- Name: busy_agent fk_busy_agent_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.busy_agent
    ADD CONSTRAINT fk_busy_agent_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: consumed_event fk_consumed_event_event_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT fk_consumed_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;


--
-- Name: consumed_event fk_consumed_event_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT fk_consumed_event_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: dag_run fk_dag_run_version_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT fk_dag_run_version_key FOREIGN KEY (version_key) REFERENCES public.dag_version(key);


--
-- Name: dag_tag fk_dag_tag_dag_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag_tag
    ADD CONSTRAINT fk_dag_tag_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;


--
-- Name: dag fk_dag_version_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.dag
    ADD CONSTRAINT fk_dag_version_key FOREIGN KEY (version_key) REFERENCES public.dag_version(key);


--
-- Name: favorite fk_favorite_dag_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.favorite
    ADD CONSTRAINT fk_favorite_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;


--
-- Name: held_update fk_held_update_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.held_update
    ADD CONSTRAINT fk_held_update_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: inbox fk_inbox_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT fk_inbox_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: log_piece fk_log_piece_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT fk_log_piece_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: queued_event fk_queued_event_dag_id; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT fk_queued_event_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;


--
-- Name: queued_event fk_queued_event_event_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT fk_queued_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;


--
-- Name: rendered_fields fk_rendered_fields_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.rendered_fields
    ADD CONSTRAINT fk_rendered_fields_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: task_instance fk_task_instance_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_instance
    ADD CONSTRAINT fk_task_instance_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: task_state fk_task_state_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_state
    ADD CONSTRAINT fk_task_state_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: task_try fk_task_try_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.task_try
    ADD CONSTRAINT fk_task_try_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: verdict fk_verdict_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.verdict
    ADD CONSTRAINT fk_verdict_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- Name: xcom fk_xcom_run_key; Type: FK CONSTRAINT; Schema: public; Owner: -
--

ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT fk_xcom_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;


--
-- PostgreSQL database dump complete
--


