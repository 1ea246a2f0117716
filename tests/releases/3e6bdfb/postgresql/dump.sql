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
CREATE TABLE public.account (
    name text NOT NULL,
    role text NOT NULL,
    password_hash text NOT NULL,
    stamp text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE TABLE public.alias_asset (
    alias_key bigint NOT NULL,
    asset_key bigint NOT NULL
);
CREATE TABLE public.alias_event (
    alias_key bigint NOT NULL,
    event_key bigint NOT NULL
);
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
CREATE TABLE public.asset_alias (
    key bigint NOT NULL,
    name text NOT NULL
);
CREATE SEQUENCE public.asset_alias_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_alias_key_seq OWNED BY public.asset_alias.key;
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
CREATE SEQUENCE public.asset_event_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_event_key_seq OWNED BY public.asset_event.key;
CREATE SEQUENCE public.asset_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_key_seq OWNED BY public.asset.key;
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
CREATE SEQUENCE public.asset_reference_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.asset_reference_key_seq OWNED BY public.asset_reference.key;
CREATE TABLE public.asset_state (
    identity text NOT NULL,
    standalone boolean NOT NULL,
    key text NOT NULL,
    value text,
    updated_at timestamp with time zone NOT NULL
);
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
CREATE SEQUENCE public.backfill_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.backfill_key_seq OWNED BY public.backfill.key;
CREATE TABLE public.backfill_slot (
    backfill_key bigint NOT NULL,
    "position" integer NOT NULL,
    interval_start timestamp with time zone NOT NULL,
    interval_end timestamp with time zone NOT NULL
);
CREATE TABLE public.busy_agent (
    token text NOT NULL,
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    heard_at timestamp with time zone NOT NULL
);
CREATE TABLE public.code_blob (
    sha256 text NOT NULL,
    deflated bytea NOT NULL
);
CREATE TABLE public.code_snapshot (
    digest text NOT NULL,
    stored_at timestamp with time zone NOT NULL,
    manifest bytea NOT NULL
);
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
CREATE TABLE public.consumed_event (
    run_key bigint NOT NULL,
    event_key bigint NOT NULL
);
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
CREATE SEQUENCE public.dag_run_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dag_run_key_seq OWNED BY public.dag_run.key;
CREATE TABLE public.dag_tag (
    dag_id text NOT NULL,
    name text NOT NULL
);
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
CREATE SEQUENCE public.dag_version_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.dag_version_key_seq OWNED BY public.dag_version.key;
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
CREATE SEQUENCE public.event_log_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.event_log_key_seq OWNED BY public.event_log.key;
CREATE TABLE public.favorite (
    "user" text NOT NULL,
    dag_id text NOT NULL
);
CREATE TABLE public.held_update (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    try_number integer NOT NULL,
    updates text NOT NULL
);
CREATE TABLE public.import_error (
    key bigint NOT NULL,
    file text NOT NULL,
    message text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.import_error_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.import_error_key_seq OWNED BY public.import_error.key;
CREATE TABLE public.inbox (
    key bigint NOT NULL,
    run_key bigint NOT NULL,
    event text NOT NULL
);
CREATE SEQUENCE public.inbox_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.inbox_key_seq OWNED BY public.inbox.key;
CREATE TABLE public.log_piece (
    log text NOT NULL,
    stop bigint NOT NULL,
    run_key bigint NOT NULL,
    piece_id text NOT NULL,
    lines bytea NOT NULL
);
CREATE TABLE public.notice (
    key bigint NOT NULL,
    body text NOT NULL,
    failures integer NOT NULL,
    due_at timestamp with time zone NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.notice_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.notice_key_seq OWNED BY public.notice.key;
CREATE TABLE public.owner (
    id text NOT NULL,
    serves boolean NOT NULL,
    hostname text NOT NULL,
    pid integer NOT NULL,
    renewed_at timestamp with time zone NOT NULL,
    lease_until timestamp with time zone NOT NULL
);
CREATE TABLE public.pool (
    name text NOT NULL,
    slots integer NOT NULL,
    description text,
    include_deferred boolean NOT NULL
);
CREATE TABLE public.queued_event (
    dag_id text NOT NULL,
    event_key bigint NOT NULL,
    asset_key bigint NOT NULL,
    created_at timestamp with time zone NOT NULL,
    weighed boolean NOT NULL
);
CREATE TABLE public.rendered_fields (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    fields text NOT NULL
);
CREATE TABLE public.revoked_token (
    id text NOT NULL,
    expires_at timestamp with time zone NOT NULL
);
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
CREATE TABLE public.task_state (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    key text NOT NULL,
    updated_at timestamp with time zone NOT NULL,
    expires_at timestamp with time zone,
    value text NOT NULL
);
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
CREATE TABLE public.variable (
    key text NOT NULL,
    encrypted_value text,
    description text
);
CREATE TABLE public.verdag_version (
    version_num character varying(32) NOT NULL
);
CREATE TABLE public.verdict (
    key bigint NOT NULL,
    run_key bigint NOT NULL,
    run_state text NOT NULL,
    decision text NOT NULL,
    reasons text NOT NULL,
    created_at timestamp with time zone NOT NULL
);
CREATE SEQUENCE public.verdict_key_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1;
ALTER SEQUENCE public.verdict_key_seq OWNED BY public.verdict.key;
CREATE TABLE public.xcom (
    run_key bigint NOT NULL,
    task_id text NOT NULL,
    map_index integer NOT NULL,
    key text NOT NULL,
    is_dag_result boolean NOT NULL,
    created_at timestamp with time zone NOT NULL,
    value text NOT NULL
);
ALTER TABLE ONLY public.asset ALTER COLUMN key SET DEFAULT nextval('public.asset_key_seq'::regclass);
ALTER TABLE ONLY public.asset_alias ALTER COLUMN key SET DEFAULT nextval('public.asset_alias_key_seq'::regclass);
ALTER TABLE ONLY public.asset_event ALTER COLUMN key SET DEFAULT nextval('public.asset_event_key_seq'::regclass);
ALTER TABLE ONLY public.asset_reference ALTER COLUMN key SET DEFAULT nextval('public.asset_reference_key_seq'::regclass);
ALTER TABLE ONLY public.backfill ALTER COLUMN key SET DEFAULT nextval('public.backfill_key_seq'::regclass);
ALTER TABLE ONLY public.dag_run ALTER COLUMN key SET DEFAULT nextval('public.dag_run_key_seq'::regclass);
ALTER TABLE ONLY public.dag_version ALTER COLUMN key SET DEFAULT nextval('public.dag_version_key_seq'::regclass);
ALTER TABLE ONLY public.event_log ALTER COLUMN key SET DEFAULT nextval('public.event_log_key_seq'::regclass);
ALTER TABLE ONLY public.import_error ALTER COLUMN key SET DEFAULT nextval('public.import_error_key_seq'::regclass);
ALTER TABLE ONLY public.inbox ALTER COLUMN key SET DEFAULT nextval('public.inbox_key_seq'::regclass);
ALTER TABLE ONLY public.notice ALTER COLUMN key SET DEFAULT nextval('public.notice_key_seq'::regclass);
ALTER TABLE ONLY public.verdict ALTER COLUMN key SET DEFAULT nextval('public.verdict_key_seq'::regclass);
INSERT INTO public.account VALUES ('admin', 'admin', '$argon2id$v=19$m=65536,t=3,p=4$VEduDE+X9tSo7vZicV94/g$Il1Ue0odCQv4l425RcbqnUPx9gkDRKMGXpl2zauRlRQ', 'ea54b2887a0b2b47', '2026-12-30 00:35:55.602566+00');
INSERT INTO public.account VALUES ('viewer', 'viewer', '$argon2id$v=19$m=65536,t=3,p=4$+sBCMfl7/Q2ZTA3GL+BIMg$7N0MB+Mhrj+qGQ0hnZT/JqX4zV32od+AZvRlyNlOA14', '7448b8fd2fdd7c53', '2026-12-30 00:36:04.993536+00');
INSERT INTO public.account VALUES ('operator', 'operator', '$argon2id$v=19$m=65536,t=3,p=4$d7e9o5dAE/0UC2MfBrPS+g$zyq2/XtKIX1jff2QUSxRHxCAW5fKTfbhoj7JWIKir1I', 'd797fdb9ccbf8af4', '2026-12-30 00:36:07.447733+00');
INSERT INTO public.alias_asset VALUES (1, 4);
INSERT INTO public.alias_event VALUES (1, 3);
INSERT INTO public.alias_event VALUES (1, 6);
INSERT INTO public.asset VALUES (1, '3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c', 'orders', 'orders', 'asset', '{"unit":"rows"}', '2026-12-30 00:35:54.097841+00', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset VALUES (2, 'b12496a23e8acae72a6f9a79516f3937402aa170360c855260abe7bc6f8b5312', 'raw', 'raw', 'asset', '{}', '2026-12-30 00:35:54.097841+00', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset VALUES (3, '68abf286fd802bc6acf0f6e3e8e0a5f717113ff9e0dcfdddfa95f6916252127a', 'rates', 'rates', 'asset', '{}', '2026-12-30 00:35:54.097841+00', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset VALUES (4, '126607c266c092f6023c61ce37a644e1e56ebaba7328d5a84afee69e9f06c9b1', 'orders_csv', 'orders_csv', 'asset', '{}', '2026-12-30 00:36:15.584633+00', '2026-12-30 00:36:15.584633+00');
INSERT INTO public.asset_alias VALUES (1, 'exports');
INSERT INTO public.asset_event VALUES (1, 2, '{}', 'orders', 'accepted', 'extract', -1, '2026-12-30 00:36:15.584633+00');
INSERT INTO public.asset_event VALUES (2, 1, '{}', 'orders', 'accepted', 'publish', -1, '2026-12-30 00:36:15.584633+00');
INSERT INTO public.asset_event VALUES (3, 4, '{"rows":10}', 'orders', 'accepted', 'publish', -1, '2026-12-30 00:36:15.584633+00');
INSERT INTO public.asset_event VALUES (4, 2, '{}', 'orders', 'cleared', 'extract', -1, '2026-12-30 00:36:24.843707+00');
INSERT INTO public.asset_event VALUES (5, 1, '{}', 'orders', 'cleared', 'publish', -1, '2026-12-30 00:36:24.843707+00');
INSERT INTO public.asset_event VALUES (6, 4, '{"rows":10}', 'orders', 'cleared', 'publish', -1, '2026-12-30 00:36:24.843707+00');
INSERT INTO public.asset_reference VALUES (1, 'orders', 'outlet', 'extract', false, 'raw', 'raw', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_reference VALUES (2, 'orders', 'outlet', 'publish', false, 'orders', 'orders', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_reference VALUES (3, 'orders', 'outlet', 'publish', true, 'exports', NULL, '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_reference VALUES (4, 'report', 'schedule', NULL, false, 'orders', 'orders', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_reference VALUES (5, 'priced', 'schedule', NULL, false, 'orders', 'orders', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_reference VALUES (6, 'priced', 'schedule', NULL, false, 'rates', 'rates', '2026-12-30 00:35:54.097841+00');
INSERT INTO public.asset_state VALUES ('3ec154c36e81145489c42894964cceb09bc7c4b539e64517be14b955c9ccbb1c', false, 'watermark', '{"day":3}', '2026-12-30 00:36:10.436125+00');
INSERT INTO public.backfill VALUES (1, 'daily', '2023-01-01 00:00:00+00', '2023-07-21 00:00:00+00', '{}', false, 'none', false, true, 1, 'recorder', '2026-12-30 00:36:35.772603+00', '2026-12-30 00:36:35.772603+00', NULL);
INSERT INTO public.backfill_slot VALUES (1, 200, '2023-07-20 00:00:00+00', '2023-07-20 00:00:00+00');
INSERT INTO public.backfill_slot VALUES (1, 201, '2023-07-21 00:00:00+00', '2023-07-21 00:00:00+00');
INSERT INTO public.busy_agent VALUES ('5ca1ccb5d1cbbded483528da2c58a4bd', 211, 'running', 1, '2026-12-30 00:36:50.549017+00');
INSERT INTO public.busy_agent VALUES ('683916db5887674a560490f245fd6e4e', 11, 'work', -1, '2026-12-30 00:36:50.886773+00');
INSERT INTO public.busy_agent VALUES ('a9eed28cf79771e1f009715bdb4a6fe3', 213, 'work', -1, '2026-12-30 00:36:51.028815+00');
INSERT INTO public.code_blob VALUES ('2df8628fb4499552d341fbacad9fdc69edaf50ea8cbce47632d270bed50a30b7', '\x780125cb310a80300c00c0bdaf089974e91f0a8abbf881aa29066d2231e2f7159c6e3a444c0289ad1cfa409706287c10f8961d962ca20e3301d753cd698d88188265be08c65b9c2bf5666a0d4e1b5f7ffd9c4d7792886d7801ca6a1f21');
INSERT INTO public.code_blob VALUES ('3a4dde73e5349c7a782c81161859fa885898b77d9374a44d46db86accc07876c', '\x780175524d6bdc400cbdcfaf10d3436dd81a720de4d09240434a03cddecdd4966dd1f1cc228dd76c4bff7b35fe68b681cec1962de9cd7b4fb2d63e219e0492931f021460a4f643e7a91f12cc037904078c1e9d209068d8446eb13d800b2d784cda39e0a80f8e533f80eb12f2ecb895ca5a6b0c8da7c8099c5c424371ff8cb247894634a6e3388223ee7c9cabc4d4f7c8527d5fee5c013e697c5c1307d88287338664ccc3fde3f1f1f92bdcc10dc0bb4c6767c9d00c2ef49839921c40a28ac942df672132f904e22e927536039cf54e8a41734d6c556c0276c118d362a7caeb017d5b94b706f430a68903d8cfcf5feeebe3c797a7179bad8b52613813c7bd6d88af3d27a6900a9b7f51e8b5fe0a15d0abbdb68f9a8118ec013a3fc97077e409cbe5c675146f68642ad9c04abcceb0b829956de39d087c5b27d61657be6ddcb39cbaa640a9ae0b41df1d60d6916ed90c29d309b928abbf552b8525a5f5552e57b7f3cb2ce432a42093f3f41317cc2bb4ddab4d78b5535391bf6cc6b0b7dabcc1fe5e019775810ccb53780bf85f2b3241373b1ddcb66eafbee4543e17d229feb33f0bfa22a9347f00ef5cf795');
INSERT INTO public.code_blob VALUES ('725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '\x78018555616fdb3610fdae5f71e03e540e14c14d860d08a0a259e30dd9877408d2628361088c78b238cba4475271bc20ff7d4752b2e5d6c18cc05644f2ddbb77ef8e8cb1fb4e59700d77c00d42a7041ad8f21d6c1b54f41ec1608bdc22480b2bd9b62872c65892d446af4170874eae6971bdd1c6c197874fd9fe65067e4960eb7892f41b1add0aa996f13497a66ef536b7623500dc5cff96c12f14eef3060d77da64f0492b8595935a65f0951bc91f5b24686e57dfa1e4f88c55e7b7963e745e69e5f0d90de077b3afb3fb72f6e71fb7f7b32449aa965b0b3758a3b1e938e6e42a01fa08ac2102626ab1ad33e8f1fa75bfc7bfcf69239ad419b95ca229fa14f3fba89b48592d0d0a36c9608daed1a2547c8d053368bb35b20c565b6e96b678612bdc3876052fcce8ada587cbd7d749b2a712f71f33c9009f5039c2a0a3235a065d6714cc47ab0bcaf8a3572d7f345c554de2d3ab1aad2da6fd49aaeb6d0dd2c116c90aa653c0975cd277edc814d10b9536be8059d8a6bb56f4186159d31e03560a0c1ef102f54c1845b2a818c81a0681a42d1b6c453a016cc95f6c43e54051ea2734e4af4836a5f346a22dde671ecaec4af213df157b67a5d3c904e007e0c111d1c8820ec056ba8648d283362b62a51085a56d012524ef1752cfa04f9fa85967e21b280a600fa64316bde0531978fbdf7412ead26737accc6e6e1f6e3fdf11f9109dcc9cb22d978e04a33aaff973c9c9c84f5892b69412c50d28a12cff9f69a33be34fc5d0be7c2117024f7d5d4beba81be95b1b1c59e194e0879c7c5edf1ece2dba94fdad1f89b3ff39ff991e2814198d3aab187751a4e241fcc77049753cf4ebcc186d52f64043842c8ec43f8e91c7ceee727638dbabf81d8fe5c0a3ef82685fb29125d8b516b189aa0645d7fa46dae81596925ade3cf1b6b8fc693a1d4b65fb8d54bb43fe7d68a5ddbebc7b5b8e8ab36fc268e31308f36f3c7098557948c3e092c4f343e0a04f5cd94bc326b96f01b2a5985f5d9dbf5f50cb06593ba5a8c850042be7be3f0cb5582cba143449e286a0806e0bb25c2f3621e2f3862b114c5dcc7fe5d46819785f2fa234de9d9690e737710c861a78cc30d3fab1b5b719b1a72974d091fe8da11781e8466bba1edee619d7f734ab964602cdc534d08a7c68243b0218640eb0c390820f1f60ee37646f09319e20036ca4363f0b997a8f788e0b8fe5a192e4f7ebbb2fd7f77f51d017461d645ce92f359abec3dd965e4c2f7ecc800610fdb97fa5aa7541f71c69c15089b7775f1eed7e1dcf04c165bb231d06290bf6717855715735dda6f0353a313232383beb19f72e0e538cbdbc80b039f1b17ef2a4efcea717ef26f0fa4a5d369a45a1374cb7715ef6d80447e27aac13fe8ad5a042795294f71bdb4eab3f0a6f70ad49daa3c88770ff74d851476fb4b0146a12aa7d3a92bf6086f242ade38d037451a5c33543b53962b348fe03c179e49a');
INSERT INTO public.code_blob VALUES ('7ac1702d03989b1d7475b7d7a8705dac436f24f665787cac2fda8d6a7706ed33', '\x78017550cb8ec2300cbcf72b229fb970e557d0ca328d69a38dec62278515e2dfb7863d6e4f7eccc8339ee79012649ab064382550cb6c0e87d84e46cb8cc66bf1a212e87afc208dfc1b8bac2c4ded6743cec08f663436382430ed8da3a94a39aa689b8b4c287c8f71e9975a7c8e76ac4c827d81afb7a2f1ad17e38cdec791dd772fef9fd8b4f04aa572bc73fed7c2474b8551af41da61fdd1ee12819cd23352da2a38557678bd0dcf5a33923b37e4482388cd3a0fafe1176fde6d29');
INSERT INTO public.code_blob VALUES ('c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91', '\x780175555d8ae346107ed7292a0dc9c820c478212f035a62d8216f99e01d920561448fd4969a91bb45756b3cc1f814fb1ac82df6027b933d49aaba258f9c257eb1a5aeae9fefa72c84d8c0134a5377194838c861500d78e99e419a86def44aeec177d243a71be5602f753fa272191cb5efe844c187cdaf2e8668ef403aa7e8cb79893e174224c91eed01a4c67d6f8fb96b9e411f068b9eef65b0e1f0e96bd36b4989b97a926c377f66f0b0fd70bffd98c176f378ff118a189d0a9447b19a2ea5c262a3d0890cd4ab47599cc468b4177720d01e9d38bf05a2f4ca895572ffe9f787ede3255f289b0af5ca5df1791246a3f616b90789f2e028f95ea98693b7d636e2ccddb6ae28458b72e82a542fda696bee5ed6d48f70b2a782bb0c08b91af5e0e9a8100fa1df0c5afcfae5eb3f0ae1dbdf9fc5ea2e49803ebff0f4a91d7d4f281625a1b05b858346ede380b54fbda6708ee68fd7f96b6d0fd530ba2e15ce8e582b2a7e12461e1477aafd8d83f5eded8fd715a9bf00d01d94eb0cdee53f67f09b356a778ef538352a3fa281521842a60b1351679dd82d7acda37a2e3d2245a874d1df9444f45636a406ce1b8724b155da34eab5f2ea30f4444e214ea7407f6e87eaf928b175e50daa9660bbd9c1f94cdcf0758682b3a5f12883480e71b1c465406d7cba0f75b569e114a3cf11ee0b7c7a4f637205280a622ccc17b41f939691f01dfc40a781f37048a07bfcab32e3e18908a49beb3742b84594da29f843f6a3ba47b4988a47720a6b07b483da228e03d9e33ba87b65a6a948869c28407599da58dfd12c9551c725c403996e119e7ad46dabb0c2b1274c0db15ab16f55531db4a9f8d18d75ad1c9be622b5d96b933b16b21bc6a75e93b86268a55e94f16ec1f0d5fb72be9fcba64983bd671b55b57b61dfce3e9de4b7be25c9bd0d9b3f49aa753d82ecfbaaa1be1702a86933996a1c9638cc52239b7b2029450af300fbf9cc143a3fd6cf930a23ed8ed64a68887c15e998dfbf7f0f9398817e96acb89c9604edc589a2628aa491ae88d971fc0cda8a1fde9aa57568111ad956bac9c0d59d6a8824d0860c8b8a371059b68c5cd0e210a4e23a2c9cf80a7e8abbf09c6b328d9b87bf2cacff262ee60af37eb9d6143fb19b6a3b925726cc5960618b7fcf34c74f203b6a5535691a2273de3519fd59987452c70a78ce70488407c5f090ff53629e66d20197892dad927f0156441955');
INSERT INTO public.code_blob VALUES ('11568b59aa8b8783c1caaa1c8f1465af1223848dad9c4b7f2e472e8b5b1cec52', '\x78017550cb6ac33010bcfb2b84cea1b43dfa578211b2b4b544f4422b1784f1bf7765859014e7b8b3b3f3d86d608ca332e0a5f8858c36063e32fef5f1c92f6da5e522ac6ed02c0bd1b0c345e20d09bd1287b18db7f9cecb712dc02f8c979aa01da65a0ca91202a1e49aa20da5e15820e1f8a0cf59066568b1f19b0dddb243fbdea2fcb3412f9d7bb699259a36abe8bdecf7a04c6431003bb2b7a5860441a3385a5e79379fcef49dcccb4b8d77fa6456bb417bce3b0b5a6428d9126764df67869a823ef7019f4a3d117c14ef09275226dd65812cf2ea8e8f0792123fd23ad0c2db406d41e0aa1420f29d5e390dfbf00772939c51');
INSERT INTO public.code_blob VALUES ('c7ad73f2993c6079667e094d75caa6ce43b708f630168a2d5a0f33b075bec199', '\x78014b494d5328ca2f2d49d5d0b4e2520082a2d492d2a23c05a59cc4a2f454252e00a43509ad');
INSERT INTO public.code_blob VALUES ('42acc94240ba8e7082864fc9e3969069e91f0368e8ca899a584079512100ea5f', '\x780175524d8bdc300cbdfb5708f7d00ca481f6b8b087965de8b2a50bddb90737511251c71e2467c2b4f4bf57ce4777ba501f1225929edf7b92b5f611f124909cfc10a00023b5ef3a4ffd90601ec8233860f4e8048144c326728b6d092eb4e03169e780a33e384efd00ae4bc8b3e3562a6bad31349e22277072090dc5fd33ca1e251ad1988ee3088eb8f371ae1253df234bf57db97305f8a4f1714d94b005f7670cc998fbbb87e3c3d357b8850f006f329d9d254333b8d063e648528244159385becd4264f209c45d24eb6c0638eb9d1483e69ad8aad804ec8231a6c54e95d703fab638dc18d0c398260e603f3f7db9ab8f1f9f1f9f6db62e4a85e14c1cf7b621bef49c98422a6cfe45a1d7fa2b5440aff6da3e6a0662b025747e92e1f6c8131e961bd751bca291a964032bf13ac3e2fd41d936de89c0b775626d71e5dbc63dcba96b0a94eaba10f45d09b38e74cb6648994ec8c5a1fa5bb55258525a5fe572753bbfcc422e430a32394f3f71c1bc42dbbdda84573b3515f9cb660c7ba3cd1becef15705917c8b03c85d780ffb5221374b3d3c16debf6e24b4ee573219de23ffbb3a02f920ee60ff19cf796');
INSERT INTO public.code_snapshot VALUES ('dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36', '2026-12-30 00:35:50.210662+00', '\x789c5d90416e1b310c45efa2f5c0904452a47c95a20b8aa41ab7ee4c60bb8b20c8dda3a24616dd7041e2bf0fbef7342fd7b8a7f37b1ab7e357eca7d7b774fe96aa4f6955e640ec9da83a6099434dbd4fb7d6c375520e151b16c80daa57ce239cb2421e9cb64edbd4eb3dbe6fe9e5b8fa65fff14483a27b300401766365a926a5b422d4a78a907419ccde8151111d9b0f696a6699859ba58da57cb18f9bc7ed7eb2637fdcd41ea79ff763ffdbc26a8573f50c5dfa28cec834d8598533b91a429b15676bb4a0a656a7ab7853e6dcc201d20648ffb7fc7bc0aa4aac5127e0e09107769aa3450322ef46b5f4008dd605d79e6dc050f5a56e7516ef256d65ddbed87ff679d92ff797f0279feb8a99454cd09239c8ca32aa30c169b855a85a960f21cc8bdc2d8a449e0c9e91587109aa55ea93ffb1a579dc7eeb239dcbc7271e4f91a6');
INSERT INTO public.code_snapshot VALUES ('750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272', '2026-12-30 00:36:33.212979+00', '\x789c2dcd414e43310c00d1bb781d557112c7cebf0a62e1383602155a916e50d5bb53240e306fee10ef67df70dc61e9dbe9635fbee0780144ea3269a8ca14966a68aa8a2681ad93069652a5c9d235ac4d8ee28d8b3f8b89e6460512654aa1e7edaf09f6cdaffb74fdf9938d75718d3246b59e79f4ce9e475b4ccf43376f757296e83563172d8b3447ad33334d371c03522dfff023415cbe3ff506073e7e0118673a35');
INSERT INTO public.code_snapshot VALUES ('f4088319b2a72e29ecae0cd4268c9a61cb88e5ecff6b7cb53fd09a36e56886d2', '2026-12-30 00:36:46.713252+00', '\x789c5d904d6e1b310c46efa2f5c0902851147d95a20b8a3f8d5b7726b0dd4510e4ee5151238b6eb820c1f7f8f13dc5e5eaf7747e4ff376fcf2fdf4fa96cedf12588c0e23666bcc8860b59598a2621ca69ddd2430bb0c9dea8d7a0503cad30db3d43c296d8c5bc8f5eedfb7f4725cedb2ff78a21b882a376879ca70ca03466fa1ec953be785e612b9f6e14365300b8e9689b140c94b8891361ae58b7ddccc6ff7931efbe326fa38fdbc1ffb5f0b8916ca60b9f2e0598c1ae124231994d1445bed012d7a471aa4a21026c3ba10e5ee566bda6ac3ff2dff0228acbb5781a86dd2ccb331c6ecde2ba2b122949545bcf368ab4f3aeb14b1f5bae52cc6256d65cdbed87ff6b8ec97fb8bdb934fb0d654dda34ac9e4a8657d546a54c3690a15a474d1812d2f32ab97e139a85a6e48d2346d00039efc8f2dc571fb2d8f742e1f9f4c019104');
INSERT INTO public.connection VALUES ('warehouse', 'postgres', NULL, 'db.invalid', 'etl', 'sales', 5432, 'gAAAAABrNFHzLjfe4aYTbH6GzjudbeLa2ZJmUE2_VVgsrdf1Sczv6HurpBhzSuDQyMctyUevC6vKTIRl2-uiaiu5jbIIp9ltQg==', 'gAAAAABrNFHzfuOsBGzeBkpk4kEKZEu-8mr2jumGNRRTZxtJ80QB1fpBtBt9ARiAXssh46NQJR_4Hzrerfr9EpzRtqwBjIuWGA==');
INSERT INTO public.consumed_event VALUES (6, 2);
INSERT INTO public.consumed_event VALUES (7, 5);
INSERT INTO public.dag VALUES ('remote', 14, false, false, 'unfinished.py', 'remote', NULL, 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 00:36:46.905608+00', 0.09279585399963253, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('orders', 1, false, false, 'orders.py', 'orders', 'Orders, größer ✓', 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 00:35:54.097841+00', 0.07374218400036625, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('report', 2, false, false, 'orders.py', 'report', NULL, 'airflow', 'Asset', 'Triggered by assets', 16, true, '{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]}', '2026-12-30 00:35:54.097841+00', 0.07374218400036625, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('priced', 3, false, false, 'orders.py', 'priced', NULL, 'airflow', 'Asset', 'Triggered by assets', 16, true, '{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]}', '2026-12-30 00:35:54.097841+00', 0.07374218400036625, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('batches', 9, true, false, NULL, 'batches', NULL, '', NULL, NULL, 16, false, NULL, '2026-12-30 00:36:33.212979+00', NULL, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('waiting', 11, false, false, 'unfinished.py', 'waiting', NULL, 'airflow', NULL, 'Never, external triggers only', 1, false, NULL, '2026-12-30 00:36:46.905608+00', 0.09279585399963253, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag VALUES ('daily', 12, false, false, 'unfinished.py', 'daily', NULL, 'airflow', '0 0 * * *', 'At 00:00', 1, false, NULL, '2026-12-30 00:36:46.905608+00', 0.09279585399963253, '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', '2024-01-03 00:00:00+00', 'b90114825738d80d4f90f20884466b372d923148ecccc9ee79057a6750f364cd', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00');
INSERT INTO public.dag VALUES ('interrupted', 13, true, false, 'unfinished.py', 'interrupted', NULL, 'airflow', NULL, 'Never, external triggers only', 16, false, NULL, '2026-12-30 00:36:46.905608+00', 0.09279585399963253, NULL, NULL, NULL, NULL, '408dcfd7cf503dae6811ae38c8b69273c31eacc94db73b56f009cb962d8903fc', NULL, NULL);
INSERT INTO public.dag_file VALUES ('broken.py', '["broken.py"]', '[]', false, true, 'fafaf3cdf6072de53e20bf84ed4f7804fe6cd5f0bb8e176e44130a1500f72470', 'c0b1b48964fd8edf303d142069e4d7bd143afdf0b43e1d92a71a1db88c814671', '{"file":"broken.py","problems":[{"construct":"import","message":"RuntimeError: This file is broken.","remedy":"Correct the file: it must import without an error, as it must for Airflow.","file":"broken.py","line":3,"traceback":"Traceback (most recent call last):\n  File \"/srv/verdag-recording/site/home/code/dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36/broken.py\", line 3, in <module>\n    raise RuntimeError(\"This file is broken.\")\nRuntimeError: This file is broken.\n"}],"inputs":["broken.py"],"import_seconds":0.018292157999894698}');
INSERT INTO public.dag_file VALUES ('orders.py', '["orders.py"]', '["orders","report","priced"]', false, false, 'd5614ee301e83aed37bf3bd652b57827edf13fefa34e9e0bd01fdc9394d9da38', '61fa581d1528ad7a664cfd9f4b6592fb9b3e607bb36233cb5f56467baa8851f3', '{"file":"orders.py","specs":[{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}},{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["orders.py"],"import_seconds":0.07374218400036625}');
INSERT INTO public.dag_file VALUES ('unfinished.py', '["holding.py","unfinished.py"]', '["waiting","daily","interrupted","remote"]', false, false, 'ec9a367ae65f6c0264062ce728d51525a14475b0b4c4cb036c4ee69571097680', 'd09f73041c99aff3f8699524ed25c5faaab1bf3039f8128b5027d1d5d87eddb3', '{"file":"unfinished.py","specs":[{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}},{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}],"inputs":["holding.py","unfinished.py"],"import_seconds":0.09279585399963253}');
INSERT INTO public.dag_run VALUES (6, '804434e8405d45bcb9db90a57dddcad7', 'report', 'asset_triggered__2026-12-30T00:36:15.584633+00:00_GSDEL8MD', 2, false, 'asset_triggered', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:15.584633+00', '2026-12-30 00:36:15.802498+00', '2026-12-30 00:36:15.802498+00', '2026-12-30 00:36:16.349979+00', '2026-12-30 00:36:16.349979+00', 'asset', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (4, 'ca22584cae9a4fe5a5dbe41abb0704b7', 'orders', 'marked', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:10.84902+00', '2026-12-30 00:36:19.15205+00', '2026-12-30 00:36:19.230547+00', '2026-12-30 00:36:19.620013+00', '2026-12-30 00:36:19.620013+00', 'rest_api', 'admin', NULL, 1, NULL, false, 'HOLD', NULL, 16, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (1, '0e917af409224783a9429b5f98f7dc93', 'orders', 'accepted', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:10.560465+00', '2026-12-30 00:36:10.560465+00', '2026-12-30 00:36:10.588433+00', '2026-12-30 00:36:15.584633+00', '2026-12-30 00:36:15.584633+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'ACCEPT', NULL, 12, NULL, '{"feed":"good"}');
INSERT INTO public.dag_run VALUES (8, 'd589dba5d06b4374a0eb13700506bb5a', 'orders', 'local', 8, true, 'manual', 'success', 'leaves', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:30.4765+00', '2026-12-30 00:36:31.036518+00', '2026-12-30 00:36:31.036518+00', 'cli', 'recorder', NULL, 0, NULL, false, 'ACCEPT', NULL, 11, NULL, '{}');
INSERT INTO public.dag_run VALUES (9, 'ea18e8a4882d42c38a69d8cc931f4144', 'batches', 'while_paused', 9, false, 'manual', 'queued', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:34.182548+00', '2026-12-30 00:36:34.182548+00', NULL, NULL, '2026-12-30 00:36:34.182548+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (7, '7c5d6a935f9e4fc0bc6ad905b45b9bc6', 'report', 'asset_triggered__2026-12-30T00:36:24.843707+00:00_yhA5vYgX', 2, false, 'asset_triggered', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:24.843707+00', '2026-12-30 00:36:24.978166+00', '2026-12-30 00:36:24.978166+00', '2026-12-30 00:36:25.305216+00', '2026-12-30 00:36:25.305216+00', 'asset', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (2, 'dd4a966ad7334ef0bd84f5dc5e9c9fc0', 'orders', 'false_green', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:10.598773+00', '2026-12-30 00:36:10.598773+00', '2026-12-30 00:36:10.667745+00', '2026-12-30 00:36:14.754845+00', '2026-12-30 00:36:14.754845+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'REPAIR', NULL, 12, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (12, '575a08e1c192456486d0811152f218dd', 'daily', 'backfill__2023-01-03T00:00:00+00:00', 5, false, 'backfill', 'queued', 'leaves', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2023-01-03 00:00:00+00', '2026-12-30 00:36:35.772603+00', NULL, NULL, '2026-12-30 00:36:35.772603+00', 'backfill', 'recorder', 1, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (3, 'ff75b237bf6e4969a1636185be3fd505', 'orders', 'failed', 1, false, 'manual', 'failed', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:10.687894+00', '2026-12-30 00:36:10.687894+00', '2026-12-30 00:36:10.773336+00', '2026-12-30 00:36:15.054299+00', '2026-12-30 00:36:24.868112+00', 'rest_api', 'admin', NULL, 0, NULL, false, 'REPAIR', NULL, 11, 'The feed was stuck.', '{"feed":"stuck"}');
INSERT INTO public.dag_run VALUES (5, 'a1c6861e3f704aaeaf280a58c72a82a9', 'orders', 'cleared', 1, false, 'manual', 'success', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:11.038102+00', '2026-12-30 00:36:22.807671+00', '2026-12-30 00:36:22.871079+00', '2026-12-30 00:36:24.843707+00', '2026-12-30 00:36:24.843707+00', 'rest_api', 'admin', NULL, 1, NULL, false, 'ACCEPT', NULL, 23, NULL, '{"feed":"corrupt"}');
INSERT INTO public.dag_run VALUES (10, '015d496b00874c77ac8a1f292d0b3bb7', 'daily', 'backfill__2023-01-01T00:00:00+00:00', 5, false, 'backfill', 'success', 'leaves', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2023-01-01 00:00:00+00', '2026-12-30 00:36:35.772603+00', '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:39.473181+00', '2026-12-30 00:36:39.473181+00', 'backfill', 'recorder', 1, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (212, '3c3efb30ea1f443dac28910ff3dfde43', 'waiting', 'queued', 4, false, 'manual', 'queued', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', '2026-12-30 00:36:38.733071+00', NULL, NULL, '2026-12-30 00:36:38.733071+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, NULL, 0, NULL, '{}');
INSERT INTO public.dag_run VALUES (11, 'b7e383c1d8324dfa9c8f8b35dded2564', 'daily', 'backfill__2023-01-02T00:00:00+00:00', 5, false, 'backfill', 'running', 'leaves', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2023-01-02 00:00:00+00', '2026-12-30 00:36:35.772603+00', '2026-12-30 00:36:39.609103+00', NULL, '2026-12-30 00:36:39.609103+00', 'backfill', 'recorder', 1, 0, NULL, false, NULL, '676545d4e8ec4748a97cd3a1d5fbb0a8', 3, NULL, '{}');
INSERT INTO public.dag_run VALUES (213, 'ba1974f5d5b743989bc9cb7c7bc1e7d3', 'daily', 'scheduled__2024-01-02T00:00:00+00:00', 5, false, 'scheduled', 'running', 'leaves', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2024-01-02 00:00:00+00', '2026-12-30 00:36:39.71876+00', '2026-12-30 00:36:39.71876+00', NULL, '2026-12-30 00:36:39.71876+00', 'timetable', NULL, NULL, 0, NULL, false, NULL, '676545d4e8ec4748a97cd3a1d5fbb0a8', 3, NULL, '{}');
INSERT INTO public.dag_run VALUES (211, 'c148866aeff5428880c3648111a2ae9b', 'waiting', 'under_way', 4, false, 'manual', 'running', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:38.661025+00', '2026-12-30 00:36:38.661025+00', '2026-12-30 00:36:38.745431+00', NULL, '2026-12-30 00:36:38.745431+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, '676545d4e8ec4748a97cd3a1d5fbb0a8', 8, NULL, '{}');
INSERT INTO public.dag_run VALUES (210, '564f3ecd54fe4c318156cf705446b7da', 'daily', 'scheduled__2024-01-01T00:00:00+00:00', 5, false, 'scheduled', 'success', 'leaves', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2024-01-01 00:00:00+00', '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:39.609103+00', '2026-12-30 00:36:39.609103+00', 'timetable', NULL, NULL, 0, NULL, false, 'ACCEPT', NULL, 4, NULL, '{}');
INSERT INTO public.dag_run VALUES (215, '9197d651853d4676a113a270e5c11d36', 'remote', 'reported', 14, false, 'manual', 'running', 'leaves', NULL, NULL, NULL, '2026-12-30 00:36:47.079519+00', '2026-12-30 00:36:47.079519+00', '2026-12-30 00:36:47.1149+00', NULL, '2026-12-30 00:36:47.1149+00', 'rest_api', 'admin', NULL, 0, NULL, false, NULL, '676545d4e8ec4748a97cd3a1d5fbb0a8', 2, NULL, '{}');
INSERT INTO public.dag_run VALUES (214, '1e539a2572a74b208cdb360505b14355', 'interrupted', 'cut_off', 10, true, 'manual', 'running', 'leaves', '2026-12-30 00:36:44.58553+00', '2026-12-30 00:36:44.58553+00', '2026-12-30 00:36:44.58553+00', '2026-12-30 00:36:44.58553+00', '2026-12-30 00:36:44.58553+00', '2026-12-30 00:36:44.58553+00', NULL, '2026-12-30 00:36:44.58553+00', 'cli', 'recorder', NULL, 0, NULL, false, NULL, '4e901faac198409c8d51581d19810a90', 4, NULL, '{}');
INSERT INTO public.dag_tag VALUES ('orders', 'sales');
INSERT INTO public.dag_tag VALUES ('orders', 'graph_revision:v1');
INSERT INTO public.dag_version VALUES (1, '3fef7517803946cca7b0592f63b019e7', 'orders', 1, '592e1e030bfd28fbc28288a9cd036bdd81c2cf402e0929f1ddb50d2c896dfb3d', '2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7', 'v1', 'c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.097841+00', '{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}', '{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""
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
            return sorted((asset.name, len(events)) for asset, events in triggering_asset_events.items())
        count()
');
INSERT INTO public.dag_version VALUES (2, 'bb64039a2acf4c77b1b1f1b90b6349ad', 'report', 1, '2e979250814363983b40410a0a89d560c7217352d36cffcb211b57c941a8a0d6', '81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15', '81f7d60cff24d799fa38050fe684863e0add8b828f80c17c0ed5f6bf64b80c15', 'c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.097841+00', NULL, '{"schema_version":"1.0","dag_id":"report","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""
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
            return sorted((asset.name, len(events)) for asset, events in triggering_asset_events.items())
        count()
');
INSERT INTO public.dag_version VALUES (3, '20679168a31a41269fc1c33a7517c9a1', 'priced', 1, '0bb9ff290337a1e1332a8bb345dbfe27f7be6c993bec1764351bf9a5eed3ca4a', '84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe', '84bf7c0ed1544606db12bc86fb6abe34aa854506fa508f480517c4a010423bbe', 'c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.097841+00', NULL, '{"schema_version":"1.0","dag_id":"priced","requires":["assets"],"asset_condition":{"kind":"all","of":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"asset","name":"rates","uri":"rates"}]},"tasks":[{"task_id":"count","type":"airflow"}],"about":{"file":"orders.py","line":42,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","owners":["airflow"],"timetable_summary":"Asset","timetable_description":"Triggered by assets","asset_extras":{"orders":{"unit":"rows"}},"tasks":{"count":{"file":"orders.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""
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
            return sorted((asset.name, len(events)) for asset, events in triggering_asset_events.items())
        count()
');
INSERT INTO public.dag_version VALUES (4, 'fa21b878213a466888c165b16e103a00', 'waiting', 1, '4532836aeacaa8928cc8c245be4f2e3194b9caf67b1fc0a405099fa4d8b09462', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.606183+00', NULL, '{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (5, 'b303393a28a5460792246dbcaad2e4ea', 'daily', 1, '3ec7c246d1a1bd6b90d61482b9a309d8d6af54892195a999a9491a1960099618', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.606183+00', NULL, '{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (6, '18bfc32921754e0d98b45c8032dd3427', 'interrupted', 1, '10de89272ba9df0b53bc286264aa10c82d43f6ee6d2c945b4e70078d694dd831', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.606183+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (7, '3f7ebcf98ebc44099e59518bf8f22b23', 'remote', 1, '8a8a0761b4c971ea198f61ed68ddcab6d41d343a82f51cc7273120d2c27ba17c', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36"}', '2026-12-30 00:35:54.606183+00', NULL, '{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (8, '7717a7ed2f4b4efa9277176b578881f9', 'orders', NULL, '231e6424966f27b6f11949200c21be912672bd9f2a95eecdd03c671d9601a9ec', '2a6ed3eedc27123e3316e64564e5a7112220374ca43d53a94c50ead997804cb7', 'v1', 'c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91', '{"root":"/srv/verdag-recording/site/project/dags","file":"orders.py"}', '2026-12-30 00:36:30.4765+00', '{"dag_id":"orders","graph_revision":"v1","expected_run_state":"success","task_inventory":["extract","route","load","nothing_new","publish","clean_up"],"required_success":["extract","route","publish","clean_up"],"not_failed":["load","nothing_new"],"one_of":[["load","nothing_new"]],"owners":{"dag":"sales"},"hold_asset_events":true}', '{"schema_version":"1.0","dag_id":"orders","requires":["assets","branching","mapping"],"tasks":[{"task_id":"extract","type":"airflow","outlets":[{"kind":"asset","name":"raw","uri":"raw"}]},{"task_id":"route","type":"airflow","depends_on":["extract"],"branch":{"kind":"branch"}},{"task_id":"load","type":"airflow","depends_on":["extract","route"],"mapping":{"length":{"kind":"output","task_id":"extract"}}},{"task_id":"nothing_new","type":"airflow","depends_on":["route"]},{"task_id":"publish","type":"airflow","depends_on":["load","nothing_new"],"trigger_rule":"none_failed_min_one_success","outlets":[{"kind":"asset","name":"orders","uri":"orders"},{"kind":"alias","name":"exports"}]},{"task_id":"clean_up","type":"airflow","depends_on":["publish"],"trigger_rule":"all_done"}],"about":{"file":"orders.py","line":8,"source_sha256":"c2a8ec2a2f34b7b0b495fb6e6355d9c5219e3ae69845fb7cb3baadcad4361d91","description":"Orders, größer ✓","owners":["airflow"],"tags":["graph_revision:v1","sales"],"timetable_description":"Never, external triggers only","params":{"feed":{"value":"good","description":null,"schema":{}}},"asset_extras":{"orders":{"unit":"rows"}},"tasks":{"extract":{"file":"orders.py","line":38,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"route":{"file":"orders.py","line":39,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["load"]]},"load":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"takes_results_of":["extract"]},"nothing_new":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"publish":{"file":"orders.py","line":39,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"clean_up":{"file":"orders.py","line":39,"operator":"@task.bash","classpath":"airflow.providers.standard.decorators.bash._BashDecoratedOperator","owner":"airflow","ui_color":"#f0ede4","template_fields":["op_args","op_kwargs","bash_command","env","cwd"]}}}}', '"""A branch, a mapped task and a leaf that hides failures, with the DAGs that its assets start."""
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
            return sorted((asset.name, len(events)) for asset, events in triggering_asset_events.items())
        count()
');
INSERT INTO public.dag_version VALUES (9, '5be56658c6414761bd6b583486d61f5c', 'batches', 1, '890dc42f9ae3701ce9705c804e992b3a2dd9dac33c737c74fba66ec0663f634f', '79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d', '79e558c2601005de8834d7cf6a71e105f76be5fd9e96318f65c19bcd027bf66d', '9acc9a08ad88fe877344465b03861d62d46aec0050eb2f4ccbafcf5cd3184d5c', '{"root":"/srv/verdag-recording/site/project/batches","file":"dag.json","digest":"750416274aad03f3e8803266b768c3fd2e708bca0fc97e1502607960dddc0272"}', '2026-12-30 00:36:33.212979+00', NULL, '{"schema_version":"1.0","dag_id":"batches","requires":["branching"],"tasks":[{"task_id":"route","type":"python","branch":{"kind":"branch"},"entrypoint":"steps:route"},{"task_id":"small","type":"bash","depends_on":["route"],"command":"echo one batch"},{"task_id":"large","type":"bash","depends_on":["route"],"command":"echo many batches","retries":2},{"task_id":"done","type":"empty","depends_on":["large","small"],"trigger_rule":"none_failed_min_one_success"}],"about":{}}', '{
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
INSERT INTO public.dag_version VALUES (10, '236c0523afff4711a03bf5d84cff385b', 'interrupted', NULL, '69bf55a6618ca8e82992d17c7efd6a965976d814a8b2f61cd2631c665b37d34c', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py"}', '2026-12-30 00:36:44.58553+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (11, '9f868deed8544eb8a59ed40d7e35444c', 'waiting', 2, '3d9ba06b48eecbe10000cf2cb4a515e2cfa683a961f8854067763da4f9245fde', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '40ae7ca1296f329f6d6941e7869294f8a2f354fb238768661459fe8c17ca8765', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"f4088319b2a72e29ecae0cd4268c9a61cb88e5ecff6b7cb53fd09a36e56886d2"}', '2026-12-30 00:36:46.905608+00', NULL, '{"schema_version":"1.0","dag_id":"waiting","requires":["branching","mapping"],"max_active_runs":1,"tasks":[{"task_id":"running","type":"airflow","mapping":{"length":{"kind":"fixed","length":2}},"retries":1,"retry_delay":0.0,"pool":"warehouse"},{"task_id":"deferred","type":"airflow"},{"task_id":"retrying","type":"airflow","retries":1,"retry_delay":3600.0},{"task_id":"rescheduled","type":"airflow"},{"task_id":"pooled","type":"airflow","retries":1,"retry_delay":0.0,"pool":"closed"},{"task_id":"chosen","type":"airflow","depends_on":["choose","deferred","pooled","rescheduled","retrying","running"]},{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":31,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"running":{"file":"unfinished.py","line":48,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"deferred":{"file":"unfinished.py","line":49,"operator":"Defers","classpath":"unfinished.Defers","owner":"airflow"},"retrying":{"file":"unfinished.py","line":49,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"rescheduled":{"file":"unfinished.py","line":49,"operator":"@task.sensor","classpath":"airflow.providers.standard.decorators.sensor.DecoratedSensorOperator","owner":"airflow","ui_color":"#e6f1f2","template_fields":["op_args","op_kwargs"]},"pooled":{"file":"unfinished.py","line":50,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"chosen":{"file":"unfinished.py","line":51,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"choose":{"file":"unfinished.py","line":52,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"passed_over":{"file":"unfinished.py","line":52,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (12, 'bf98522e347c4d1ca8bf18e7bbfc29c4', 'daily', 2, 'b8cf33f9147717ed5e3c872941f27b02bd91640a7e149a713861e5d52e925d69', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', 'b5f50d4c9d813459807b457cd7badccae2fb4721be766a7f75e4273465a4175d', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"f4088319b2a72e29ecae0cd4268c9a61cb88e5ecff6b7cb53fd09a36e56886d2"}', '2026-12-30 00:36:46.905608+00', NULL, '{"schema_version":"1.0","dag_id":"daily","requires":["schedule"],"schedule":{"kind":"cron_trigger","expressions":["0 0 * * *"]},"start_date":"2024-01-01T00:00:00Z","end_date":"2024-01-03T00:00:00Z","catchup":true,"max_active_runs":1,"tasks":[{"task_id":"work","type":"airflow","retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":57,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_summary":"0 0 * * *","timetable_description":"At 00:00","tasks":{"work":{"file":"unfinished.py","line":58,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (13, '781fa2816da74dc9941cb18586cbb0be', 'interrupted', 2, '91196a0a2837a309d2ea492817eacb96f1974f70e7b9680d879c9319ced93e95', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '3d901447f19377eb3d948d867d78ccba356c37225a0cf5e9d0cfa3fbfc81cbef', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"f4088319b2a72e29ecae0cd4268c9a61cb88e5ecff6b7cb53fd09a36e56886d2"}', '2026-12-30 00:36:46.905608+00', NULL, '{"schema_version":"1.0","dag_id":"interrupted","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"}},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":60,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":61,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":61,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.dag_version VALUES (14, 'b9cbfe5f26a044cea395272238e81c0e', 'remote', 2, '1039fc9bd8de02c6ca875c74a58fafa0fdc253fd811b3efb490e6252989277bb', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', 'df7f66acb3c668c752a8d6fc9fd57d2218d0d1c41c6689e80fa3ab8b0557f694', '725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c', '{"root":"/srv/verdag-recording/site/project/dags","file":"unfinished.py","digest":"f4088319b2a72e29ecae0cd4268c9a61cb88e5ecff6b7cb53fd09a36e56886d2"}', '2026-12-30 00:36:46.905608+00', NULL, '{"schema_version":"1.0","dag_id":"remote","requires":["branching"],"tasks":[{"task_id":"choose","type":"airflow","branch":{"kind":"branch"},"queue":"pods"},{"task_id":"chosen","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0},{"task_id":"passed_over","type":"airflow","depends_on":["choose"],"retries":1,"retry_delay":0.0}],"about":{"file":"unfinished.py","line":63,"source_sha256":"725fbcceef3a107e5c10b7a3f3d5bdc232a16ac85403ba9ce18e0f73d0457a4c","owners":["airflow"],"timetable_description":"Never, external triggers only","tasks":{"choose":{"file":"unfinished.py","line":64,"operator":"@task.branch","classpath":"airflow.providers.standard.decorators.branch_python._BranchPythonDecoratedOperator","owner":"airflow","doc_md":"If it were run again after the recording, it would choose the other side.","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"],"choices":[["chosen"],["passed_over"]]},"chosen":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]},"passed_over":{"file":"unfinished.py","line":64,"operator":"@task","classpath":"airflow.providers.standard.decorators.python._PythonDecoratedOperator","owner":"airflow","ui_color":"#ffefeb","template_fields":["templates_dict","op_args","op_kwargs"]}}}}', '"""Runs that are under way when the release is killed."""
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
INSERT INTO public.event_log VALUES (1, '2026-12-30 00:35:55.602566+00', 'create_user', NULL, NULL, NULL, NULL, NULL, NULL, '{"username": "admin", "role": "admin"}');
INSERT INTO public.event_log VALUES (2, '2026-12-30 00:36:00.665778+00', 'set_variable', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"key": "region"}');
INSERT INTO public.event_log VALUES (3, '2026-12-30 00:36:03.164529+00', 'set_connection', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"conn_id": "warehouse"}');
INSERT INTO public.event_log VALUES (4, '2026-12-30 00:36:03.846183+00', 'post_variable', 'admin', NULL, NULL, NULL, NULL, NULL, '{"key": "api_token", "fields": ["value"]}');
INSERT INTO public.event_log VALUES (5, '2026-12-30 00:36:03.876169+00', 'post_pool', 'admin', NULL, NULL, NULL, NULL, NULL, '{"name": "warehouse", "fields": ["description", "include_deferred", "slots"]}');
INSERT INTO public.event_log VALUES (6, '2026-12-30 00:36:03.91525+00', 'post_pool', 'admin', NULL, NULL, NULL, NULL, NULL, '{"name": "closed", "fields": ["slots"]}');
INSERT INTO public.event_log VALUES (7, '2026-12-30 00:36:04.993536+00', 'create_user', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"username": "viewer", "role": "viewer"}');
INSERT INTO public.event_log VALUES (8, '2026-12-30 00:36:07.447733+00', 'create_user', 'recorder', NULL, NULL, NULL, NULL, NULL, '{"username": "operator", "role": "operator"}');
INSERT INTO public.event_log VALUES (9, '2026-12-30 00:36:09.685408+00', 'logout', 'operator', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (10, '2026-12-30 00:36:10.390065+00', 'favorite_dag', 'admin', 'orders', NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (11, '2026-12-30 00:36:10.436125+00', 'set_asset_state_store', 'admin', NULL, NULL, NULL, NULL, NULL, '{"asset_id": 1, "key": "watermark"}');
INSERT INTO public.event_log VALUES (12, '2026-12-30 00:36:10.472373+00', 'patch_dag', 'admin', 'orders', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (13, '2026-12-30 00:36:10.50002+00', 'patch_dag', 'admin', 'report', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (14, '2026-12-30 00:36:10.530956+00', 'patch_dag', 'admin', 'priced', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (15, '2026-12-30 00:36:10.560465+00', 'trigger_dag_run', 'admin', 'orders', 'accepted', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (16, '2026-12-30 00:36:10.598773+00', 'trigger_dag_run', 'admin', 'orders', 'false_green', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (17, '2026-12-30 00:36:10.687894+00', 'trigger_dag_run', 'admin', 'orders', 'failed', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (18, '2026-12-30 00:36:10.84902+00', 'trigger_dag_run', 'admin', 'orders', 'marked', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (19, '2026-12-30 00:36:11.038102+00', 'trigger_dag_run', 'admin', 'orders', 'cleared', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (20, '2026-12-30 00:36:19.15205+00', 'patch_task_instance', 'recorder', 'orders', 'marked', 'load', 1, 1, '{"new_state": "success"}');
INSERT INTO public.event_log VALUES (21, '2026-12-30 00:36:19.15205+00', 'note', 'recorder', 'orders', 'marked', 'load', 1, 1, '{"note": "Loaded by hand"}');
INSERT INTO public.event_log VALUES (22, '2026-12-30 00:36:22.807671+00', 'post_clear_task_instances', 'recorder', 'orders', 'cleared', NULL, NULL, NULL, '{"instances": 6, "first": ["clean_up", "load[0]", "load[1]", "nothing_new", "publish", "route"]}');
INSERT INTO public.event_log VALUES (23, '2026-12-30 00:36:24.868112+00', 'note', 'admin', 'orders', 'failed', NULL, NULL, NULL, '{"note": "The feed was stuck."}');
INSERT INTO public.event_log VALUES (24, '2026-12-30 00:36:34.182548+00', 'trigger_dag_run', 'admin', 'batches', 'while_paused', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (25, '2026-12-30 00:36:35.772603+00', 'create_backfill', 'recorder', 'daily', NULL, NULL, NULL, NULL, '{"backfill_id": 1}');
INSERT INTO public.event_log VALUES (26, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (27, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (28, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (29, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (30, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (31, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (32, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (33, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (34, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (35, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (36, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (37, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (38, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (39, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (40, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (41, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (42, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (43, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (44, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (45, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (46, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (47, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (48, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (49, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (50, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (51, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (52, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (53, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-01-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (54, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (55, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (56, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (57, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (58, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (59, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (60, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (61, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (62, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (63, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (64, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (65, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (66, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (67, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (68, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (69, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (70, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (71, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (72, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (73, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (74, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (75, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (76, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (77, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (78, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (79, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (80, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (81, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-02-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (82, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (83, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (84, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (85, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (86, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (87, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (88, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (89, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (90, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (91, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (92, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (93, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (94, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (95, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (96, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (97, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (98, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (99, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (100, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (101, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (102, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (103, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (104, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (105, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (106, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (107, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (108, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (109, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (110, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (111, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (112, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-03-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (113, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (114, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (115, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (116, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (117, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (118, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (119, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (120, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (121, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (122, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (123, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (124, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (125, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (126, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (127, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (128, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (129, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (130, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (131, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (132, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (133, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (134, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (135, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (136, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (137, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (138, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (139, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (140, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (141, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (142, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-04-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (143, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (144, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (145, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (146, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (147, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (148, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (149, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (150, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (151, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (152, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (153, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (154, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (155, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (156, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (157, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (158, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (159, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (160, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (161, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (162, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (163, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (164, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (165, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (166, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (167, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (168, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (169, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (170, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (171, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (172, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (173, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-05-31T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (174, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (175, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (176, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (177, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (178, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (179, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (180, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (181, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (182, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (183, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (184, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (185, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (186, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (187, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (188, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (189, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (190, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (191, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (192, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (193, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-20T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (194, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-21T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (195, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-22T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (196, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-23T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (197, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-24T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (198, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-25T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (199, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-26T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (200, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-27T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (201, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-28T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (202, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-29T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (203, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-06-30T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (204, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-01T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (205, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-02T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (206, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-03T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (207, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-04T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (208, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-05T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (209, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-06T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (210, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-07T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (211, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-08T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (212, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-09T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (213, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-10T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (214, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-11T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (215, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-12T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (216, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-13T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (217, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-14T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (218, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-15T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (219, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-16T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (220, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-17T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (221, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-18T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (222, '2026-12-30 00:36:37.27379+00', 'delete_dag_run', 'admin', 'daily', 'backfill__2023-07-19T00:00:00+00:00', NULL, NULL, NULL, NULL);
INSERT INTO public.event_log VALUES (223, '2026-12-30 00:36:38.590057+00', 'patch_dag', 'admin', 'daily', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (224, '2026-12-30 00:36:38.627228+00', 'patch_dag', 'admin', 'waiting', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (225, '2026-12-30 00:36:38.661025+00', 'trigger_dag_run', 'admin', 'waiting', 'under_way', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (226, '2026-12-30 00:36:38.733071+00', 'trigger_dag_run', 'admin', 'waiting', 'queued', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.event_log VALUES (227, '2026-12-30 00:36:47.061204+00', 'patch_dag', 'admin', 'remote', NULL, NULL, NULL, NULL, '{"is_paused": false}');
INSERT INTO public.event_log VALUES (228, '2026-12-30 00:36:47.079519+00', 'trigger_dag_run', 'admin', 'remote', 'reported', NULL, NULL, NULL, '{"triggered_by": "rest_api"}');
INSERT INTO public.favorite VALUES ('admin', 'orders');
INSERT INTO public.held_update VALUES (2, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (3, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (4, 'extract', -1, 1, '[{"asset":{"kind":"asset","name":"raw","uri":"raw"}}]');
INSERT INTO public.held_update VALUES (4, 'publish', -1, 1, '[{"asset":{"kind":"asset","name":"orders","uri":"orders"}},{"asset":{"kind":"asset","name":"orders_csv","uri":"orders_csv"},"extra":{"rows":10},"aliases":["exports"]}]');
INSERT INTO public.import_error VALUES (1, 'broken.py', 'Traceback (most recent call last):
  File "/srv/verdag-recording/site/project/dags/broken.py", line 3, in <module>
    raise RuntimeError("This file is broken.")
RuntimeError: This file is broken.
broken.py:3: RuntimeError: This file is broken.
Correct the file: it must import without an error, as it must for Airflow.', '2026-12-30 00:35:53.910805+00');
INSERT INTO public.inbox VALUES (86, 215, '{"type":"started","token":"ef4dcb5559a4c61296f6d5fb0f0bea4f","hostname":"recorder"}');
INSERT INTO public.inbox VALUES (87, 215, '{"type":"report","token":"ef4dcb5559a4c61296f6d5fb0f0bea4f","outcome":"success","decision":{"kind":"follow","task_ids":["chosen"]},"has_result":true}');
INSERT INTO public.log_piece VALUES ('dd4a966ad7334ef0bd84f5dc5e9c9fc0/-1/1/extract', 218, 2, 'ee842c4eaae2918872c85b13f2dfe9fd/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31312e3532303431365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/-1/1/extract', 218, 1, '7ad27e99dc3704d24b4d7f042b904cdc/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31312e3438393131305a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ff75b237bf6e4969a1636185be3fd505/-1/1/extract', 218, 3, 'bf24be13a5603cca6e52c68fc06fa4cc/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31312e3633383231385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/-1/1/extract', 218, 4, '69d3f1af9c38f2b51a0c10cbad507f5e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31312e3735313238355a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/1/extract', 218, 5, '06e2335853fafb67e6b73ee917ad9223/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31312e3833373230395a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b276e6f727468272c2027736f757468275d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('dd4a966ad7334ef0bd84f5dc5e9c9fc0/-1/1/route', 967, 2, '4fec7f24f0b868358069461b8b33f2eb/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3035383930305a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3035383939385a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3035393434375a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3035393631395a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3237303335345a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/-1/1/route', 967, 1, '2a4d4711037b7c7effb377758827f501/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3133353331315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3133353339355a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3135333433395a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3135333638345a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3431353838335a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('ff75b237bf6e4969a1636185be3fd505/-1/1/route', 967, 3, '2abd0d61a5be22d3bb9c13dd2c3585e2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3136393131345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3136393230335a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3136393630315a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3136393731365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3536373930395a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/-1/1/route', 967, 4, 'f02f0d34b5aa984f82f4a9f2e3ab070a/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3331353834325a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3331353930325a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3331363138355a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3331363239355a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3631343439355a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/1/route', 967, 5, '4552b7c28624978cadfd2d48afd3112c/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3338313430365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3338313532305a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3338313938375a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3338323137315a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31322e3731333939395a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('dd4a966ad7334ef0bd84f5dc5e9c9fc0/1/1/load', 575, 2, '27e370ca533d3431ac951ee478921129/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3231333537345a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3139353539335a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d61747776726230752f686f6d652f666574636865642f646434363031323362623264346635386337333239303334323762643039616530363133653634343331383735643039323635646339623334353533656533362f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/0/1/load', 311, 1, '9e309fe4a39a381e7a2826cd89010c91/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3431333033365a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3430393637315a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('dd4a966ad7334ef0bd84f5dc5e9c9fc0/0/1/load', 311, 2, 'a5690ccee6d21ee81d478f639d7e193c/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3339303632385a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3337353438385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/1/1/load', 311, 1, '75ed850d971a275ead97f4932eed72a8/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3338393134305a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3336363536385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ff75b237bf6e4969a1636185be3fd505/1/1/load', 575, 3, 'd512dff225dced26d837430cd563308e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3637393135305a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3635333339395a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d61747776726230752f686f6d652f666574636865642f646434363031323362623264346635386337333239303334323762643039616530363133653634343331383735643039323635646339623334353533656533362f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/0/1/load', 311, 5, '7b283b7c1b390c22a1d9500b7520dad2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3132313035345a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3038323038365a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('dd4a966ad7334ef0bd84f5dc5e9c9fc0/-1/1/clean_up', 789, 2, '71177e2c13cad559dd9a3bc3f073064e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3233313135315a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3233313532355a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3233373338395a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3233373631375a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/0/1/load', 311, 4, '2b3efb9638f237b2a04a4d61043532f2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3634343239315a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3633363736345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/1/1/load', 575, 4, '2a72e28f22e9670b2f40b51e2ffb129b/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3734333031325a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3639313332375a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d61747776726230752f686f6d652f666574636865642f646434363031323362623264346635386337333239303334323762643039616530363133653634343331383735643039323635646339623334353533656533362f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/1/1/load', 575, 5, '7c3f065b8c9268b75c2929d9f98207a0/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3132313232365a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3131303233335a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a2256616c75654572726f72222c226578635f76616c7565223a22546865206665656420697320636f72727570742e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d61747776726230752f686f6d652f666574636865642f646434363031323362623264346635386337333239303334323762643039616530363133653634343331383735643039323635646339623334353533656533362f6f72646572732e7079222c226c696e656e6f223a32332c226e616d65223a226c6f6164227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('ff75b237bf6e4969a1636185be3fd505/0/1/load', 311, 3, '2192f72b08f7ec4126153e4f51fbd1eb/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3833303634395a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31332e3832383138345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/-1/1/publish', 204, 1, '4d2213d31f6a73b1d65b1eb988f7a090/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3731303135375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ff75b237bf6e4969a1636185be3fd505/-1/1/clean_up', 1271, 3, 'e504edf4e17aea2e33ad78a901d16509/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3736303234305a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3736303734305a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420737475636b20213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3738373933395a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3738383130305a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652031222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31342e3738383436305a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a22416972666c6f77457863657074696f6e222c226578635f76616c7565223a224261736820636f6d6d616e64206661696c65642e2054686520636f6d6d616e642072657475726e65642061206e6f6e2d7a65726f206578697420636f646520312e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f76656e762f6c69622f707974686f6e332e31312f736974652d7061636b616765732f616972666c6f772f70726f7669646572732f7374616e646172642f6f70657261746f72732f626173682e7079222c226c696e656e6f223a3232352c226e616d65223a2265786563757465227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/-1/1/clean_up', 789, 4, '14dcea3707bffe15e61a9fb280823aff/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3036373736375a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3037373433315a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3130363132325a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3131333635375a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/1/clean_up', 789, 5, '8e64688c7cd7618eeb91bddd49818cc8/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3032363633305a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3032373038355a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3033363431375a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3034313234365a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('0e917af409224783a9429b5f98f7dc93/-1/1/clean_up', 786, 1, 'fdbc6b2abdd8e85ea29e98d43fb2145e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3336313038375a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3336313531365a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420676f6f6420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3337313935335a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31352e3338313737345a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('804434e8405d45bcb9db90a57dddcad7/-1/1/count', 215, 6, '3f933320193a29de4f06f80d8e3573c3/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31362e3032323534385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b28276f7264657273272c2031295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('ca22584cae9a4fe5a5dbe41abb0704b7/-1/1/publish', 204, 4, '490e38905c70361a54f68de73021df36/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a31392e3533313930305a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('015d496b00874c77ac8a1f292d0b3bb7/-1/1/work', 201, 10, 'cd8f5613bdad9d98caaea7b7d0be064e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3230343533345a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/2/route', 967, 5, '52882d47e8888155a7343cb3513d3ea2/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3036303932355a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3036313032365a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f206c6f6164222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3036313430325a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b276c6f6164277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3036313535395a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28276e6f7468696e675f6e6577272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3232313935365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/0/2/load', 311, 5, '32b3adae3956d100bc8a0c992b188d56/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3633393939325a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e67206e6f72746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3633353936395a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/1/2/load', 311, 5, '6048f21c9f121dcc87b727c5db980ce4/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3731343437315a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a226c6f6164696e6720736f75746820e29c93227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32332e3730323334395a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2035222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/1/publish', 204, 5, '81758ca2aa5cfcbd33eb2ecdb0f678c1/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32342e3334343031385a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a204e6f6e65222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('a1c6861e3f704aaeaf280a58c72a82a9/-1/2/clean_up', 789, 5, 'df04fffc09f2451d812fc36bf2d668ad/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32342e3636333837305a222c226c6576656c223a22696e666f222c226576656e74223a22546d702064697220726f6f74206c6f636174696f6e3a202f7372762f7665726461672d7265636f7264696e672f746d70222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32342e3636343332365a222c226c6576656c223a22696e666f222c226576656e74223a2252756e6e696e6720636f6d6d616e643a205b272f7573722f62696e2f62617368272c20272d63272c20277465737420636f727275707420213d20737475636b275d222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32342e3638393132385a222c226c6576656c223a22696e666f222c226576656e74223a224f75747075743a222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32342e3638393333325a222c226c6576656c223a22696e666f222c226576656e74223a22436f6d6d616e642065786974656420776974682072657475726e20636f64652030222c226c6f67676572223a22616972666c6f772e7461736b2e686f6f6b732e616972666c6f772e70726f7669646572732e7374616e646172642e686f6f6b732e73756270726f636573732e53756270726f63657373486f6f6b227d0a');
INSERT INTO public.log_piece VALUES ('7c5d6a935f9e4fc0bc6ad905b45b9bc6/-1/1/count', 215, 7, '3c62bc3f68c5c0172da52d4a6c4cf8e8/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a32352e3135333736325a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a205b28276f7264657273272c2031295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/-1/1/deferred', 173, 211, '9d6ebaa2f2114ffb263af8fe0dfea524/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3335393938355a222c226c6576656c223a22696e666f222c226576656e74223a2250617573696e67207461736b2061732044454645525245442e20222c226c6f67676572223a227461736b222c226461675f6964223a2277616974696e67222c227461736b5f6964223a226465666572726564222c2272756e5f6964223a22756e6465725f776179227d0a');
INSERT INTO public.log_piece VALUES ('564f3ecd54fe4c318156cf705446b7da/-1/1/work', 201, 210, '969c8f0ec38144d7b8256e9aa4025560/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3231393132395a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/-1/1/retrying', 480, 211, 'e581873eebb92376901cb57aa5a6ec6e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3531383934315a222c226c6576656c223a226572726f72222c226576656e74223a225461736b206661696c6564207769746820657863657074696f6e222c226c6f67676572223a227461736b222c226572726f725f64657461696c223a5b7b226578635f74797065223a22436f6e6e656374696f6e4572726f72222c226578635f76616c7565223a225468652077617265686f75736520697320627573792e222c226578635f6e6f746573223a5b5d2c2273796e7461785f6572726f72223a6e756c6c2c2269735f6361757365223a66616c73652c226672616d6573223a5b7b2266696c656e616d65223a222f7372762f7665726461672d7265636f7264696e672f746d702f7665726461672d776f726b65722d61747776726230752f686f6d652f666574636865642f646434363031323362623264346635386337333239303334323762643039616530363133653634343331383735643039323635646339623334353533656533362f756e66696e69736865642e7079222c226c696e656e6f223a33372c226e616d65223a227265747279696e67227d5d2c2269735f67726f7570223a66616c73652c22657863657074696f6e73223a5b5d7d5d7d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/-1/1/choose', 973, 211, '8e235b9b2b7005188513d6598520aed3/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3136303635375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3136303830345a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3137323032375a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b2763686f73656e277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3137323231365a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28277061737365645f6f766572272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3534363530385a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/0/1/running', 201, 211, '3d64df4af685a140447d72685fb68929/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3236343633395a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2031222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e707974686f6e2e5f507974686f6e4465636f72617465644f70657261746f72227d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/-1/1/rescheduled', 368, 211, '805ea8864003a8e3a4aecdf806b1bd42/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3435343730315a222c226c6576656c223a22696e666f222c226576656e74223a22506f6b696e672063616c6c61626c653a203c66756e6374696f6e2072657363686564756c65642061742030783766663063346262303065303e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e73656e736f722e4465636f726174656453656e736f724f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3435343930315a222c226c6576656c223a22696e666f222c226576656e74223a2252657363686564756c696e67207461736b2c206d61726b696e67207461736b2061732055505f464f525f52455343484544554c45222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.log_piece VALUES ('c148866aeff5428880c3648111a2ae9b/1/1/running', 100, 211, '5ca1ccb5d1cbbded483528da2c58a4bd/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3433353438335a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('b7e383c1d8324dfa9c8f8b35dded2564/-1/1/work', 100, 11, '683916db5887674a560490f245fd6e4e/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3738333938375a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('ba1974f5d5b743989bc9cb7c7bc1e7d3/-1/1/work', 100, 213, 'a9eed28cf79771e1f009715bdb4a6fe3/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a33392e3933363431325a222c226c6576656c223a22696e666f222c226c6f67676572223a227461736b2e7374646f7574222c226576656e74223a22686f6c64696e67227d0a');
INSERT INTO public.log_piece VALUES ('9197d651853d4676a113a270e5c11d36/-1/1/choose', 973, 215, 'ef4dcb5559a4c61296f6d5fb0f0bea4f/1', '\x7b2274696d657374616d70223a22323032362d31322d33305430303a33363a35302e3336343239375a222c226c6576656c223a22696e666f222c226576656e74223a22446f6e652e2052657475726e65642076616c7565207761733a2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a35302e3336343530315a222c226c6576656c223a22696e666f222c226576656e74223a224272616e636820696e746f2063686f73656e222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a35302e3337343335305a222c226c6576656c223a22696e666f222c226576656e74223a22466f6c6c6f77696e67206272616e6368207b2763686f73656e277d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a35302e3337343630305a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e67207461736b73205b28277061737365645f6f766572272c202d31295d222c226c6f67676572223a22616972666c6f772e7461736b2e6f70657261746f72732e616972666c6f772e70726f7669646572732e7374616e646172642e6465636f7261746f72732e6272616e63685f707974686f6e2e5f4272616e6368507974686f6e4465636f72617465644f70657261746f72227d0a7b2274696d657374616d70223a22323032362d31322d33305430303a33363a35302e3430323537385a222c226c6576656c223a22696e666f222c226576656e74223a22536b697070696e6720646f776e73747265616d207461736b732e222c226c6f67676572223a227461736b227d0a');
INSERT INTO public.notice VALUES (1, '{"format":1,"id":"b0fd300c48a8429c86f2e55646f29a93","event":"run_not_accepted","text":"orders false_green ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"false_green","logical_date":null,"ended_at":"2026-12-30T00:36:14.754845Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 00:36:48.308743+00', '2026-12-30 00:36:14.754845+00');
INSERT INTO public.notice VALUES (2, '{"format":1,"id":"d3874c0ba7d74d2c9bdb96ecf698d9d1","event":"run_not_accepted","text":"orders failed ended failed and was not accepted: REPAIR.","dag_id":"orders","run_id":"failed","logical_date":null,"ended_at":"2026-12-30T00:36:15.054299Z","state":"failed","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."],"owners":{"dag":"sales"}}', 5, '2026-12-30 00:36:48.795292+00', '2026-12-30 00:36:15.054299+00');
INSERT INTO public.notice VALUES (3, '{"format":1,"id":"063f86696b604f50917b7243ac238b6c","event":"run_not_accepted","text":"orders marked ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T00:36:15.259366Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 00:36:49.30176+00', '2026-12-30 00:36:15.259366+00');
INSERT INTO public.notice VALUES (4, '{"format":1,"id":"82a03053c10d479b8f5059fb7fcc1f26","event":"run_not_accepted","text":"orders cleared ended success and was not accepted: REPAIR.","dag_id":"orders","run_id":"cleared","logical_date":null,"ended_at":"2026-12-30T00:36:15.259366Z","state":"success","decision":"REPAIR","reasons":["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."],"owners":{"dag":"sales"}}', 5, '2026-12-30 00:36:49.58286+00', '2026-12-30 00:36:15.259366+00');
INSERT INTO public.notice VALUES (5, '{"format":1,"id":"1514d8711e1841dc8f97324c8487fac6","event":"run_not_accepted","text":"orders marked ended success and was not accepted: HOLD.","dag_id":"orders","run_id":"marked","logical_date":null,"ended_at":"2026-12-30T00:36:19.620013Z","state":"success","decision":"HOLD","reasons":["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."],"owners":{"dag":"sales"}}', 5, '2026-12-30 00:36:52.182254+00', '2026-12-30 00:36:19.620013+00');
INSERT INTO public.owner VALUES ('676545d4e8ec4748a97cd3a1d5fbb0a8', true, 'recorder', 27029, '2026-12-30 00:36:30.092497+00', '2026-12-30 00:37:30.092497+00');
INSERT INTO public.pool VALUES ('default_pool', 128, 'Default pool', false);
INSERT INTO public.pool VALUES ('warehouse', 2, 'Connections', true);
INSERT INTO public.pool VALUES ('closed', 0, NULL, false);
INSERT INTO public.queued_event VALUES ('priced', 2, 1, '2026-12-30 00:36:15.584633+00', true);
INSERT INTO public.queued_event VALUES ('priced', 5, 1, '2026-12-30 00:36:24.843707+00', true);
INSERT INTO public.rendered_fields VALUES (1, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (3, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (5, 'extract', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (1, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (3, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (4, 'route', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (1, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (1, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (2, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (4, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (3, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (4, 'load', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"south"}}');
INSERT INTO public.rendered_fields VALUES (3, 'load', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"region":"north"}}');
INSERT INTO public.rendered_fields VALUES (1, 'publish', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (2, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test corrupt != stuck","env":null,"cwd":null}');
INSERT INTO public.rendered_fields VALUES (3, 'clean_up', -1, '{"op_args":[],"op_kwargs":{},"bash_command":"test stuck != stuck","env":null,"cwd":null}');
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
INSERT INTO public.rendered_fields VALUES (211, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (10, 'work', -1, '{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'running', 0, '{"templates_dict":null,"op_args":[],"op_kwargs":{"held":false}}');
INSERT INTO public.rendered_fields VALUES (210, 'work', -1, '{"templates_dict":null,"op_args":["False"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'retrying', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (211, 'running', 1, '{"templates_dict":null,"op_args":[],"op_kwargs":{"held":true}}');
INSERT INTO public.rendered_fields VALUES (211, 'rescheduled', -1, '{"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (11, 'work', -1, '{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (213, 'work', -1, '{"templates_dict":null,"op_args":["True"],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (214, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (214, 'chosen', -1, '{"templates_dict":null,"op_args":[true],"op_kwargs":{}}');
INSERT INTO public.rendered_fields VALUES (215, 'choose', -1, '{"templates_dict":null,"op_args":[],"op_kwargs":{}}');
INSERT INTO public.revoked_token VALUES ('37805a83c3e84cf287f6939d7c1d9d01', '2058-09-07 02:22:49+00');
INSERT INTO public.task_instance VALUES (2, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:10.667745+00', '2026-12-30 00:36:10.667745+00', '2026-12-30 00:36:11.057325+00', '2026-12-30 00:36:11.746703+00', 0.689378, '2026-12-30 00:36:11.746703+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:10.588433+00', '2026-12-30 00:36:10.588433+00', '2026-12-30 00:36:10.773336+00', '2026-12-30 00:36:11.746703+00', 0.973367, '2026-12-30 00:36:11.746703+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:15.054299+00', '2026-12-30 00:36:15.054299+00', '2026-12-30 00:36:15.259366+00', '2026-12-30 00:36:15.584633+00', 0.325267, '2026-12-30 00:36:15.584633+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:10.962749+00', '2026-12-30 00:36:10.962749+00', '2026-12-30 00:36:11.150084+00', '2026-12-30 00:36:12.006442+00', 0.856358, '2026-12-30 00:36:12.006442+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:10.773336+00', '2026-12-30 00:36:10.773336+00', '2026-12-30 00:36:11.057325+00', '2026-12-30 00:36:11.942498+00', 0.885173, '2026-12-30 00:36:11.942498+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:11.150084+00', '2026-12-30 00:36:11.150084+00', '2026-12-30 00:36:11.364619+00', '2026-12-30 00:36:12.006442+00', 0.641823, '2026-12-30 00:36:12.006442+00', 'recorder', NULL, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:12.453378+00', '2026-12-30 00:36:12.453378+00', 0, '2026-12-30 00:36:12.453378+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:11.746703+00', '2026-12-30 00:36:11.746703+00', '2026-12-30 00:36:12.006442+00', '2026-12-30 00:36:12.453378+00', 0.446936, '2026-12-30 00:36:12.453378+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:11.746703+00', '2026-12-30 00:36:11.746703+00', '2026-12-30 00:36:12.145534+00', '2026-12-30 00:36:12.59911+00', 0.453576, '2026-12-30 00:36:12.59911+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:12.59911+00', '2026-12-30 00:36:12.59911+00', 0, '2026-12-30 00:36:12.59911+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'route', -1, 2, 'success', '{"why":"succeeded"}', 1, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:22.871079+00', '2026-12-30 00:36:22.871079+00', '2026-12-30 00:36:23.045228+00', '2026-12-30 00:36:23.297103+00', 0.251875, '2026-12-30 00:36:23.297103+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:13.239372+00', '2026-12-30 00:36:14.754845+00', 1.515473, '2026-12-30 00:36:14.754845+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'publish', -1, 0, 'upstream_failed', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:13.577298+00', '2026-12-30 00:36:13.577298+00', 0, '2026-12-30 00:36:13.577298+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.453378+00', '2026-12-30 00:36:12.453378+00', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:14.077534+00', 1.160776, '2026-12-30 00:36:14.077534+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-atwvrb0u/home/fetched/dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:13.239372+00', '2026-12-30 00:36:14.378841+00', 1.139469, '2026-12-30 00:36:14.378841+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'publish', -1, 0, 'upstream_failed', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",1,"failed"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:14.378841+00', '2026-12-30 00:36:14.378841+00', 0, '2026-12-30 00:36:14.378841+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'load', 1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.59911+00', '2026-12-30 00:36:12.59911+00', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:14.077534+00', 1.160776, '2026-12-30 00:36:14.077534+00', 'recorder', NULL, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:19.230547+00', '2026-12-30 00:36:19.230547+00', '2026-12-30 00:36:19.377263+00', '2026-12-30 00:36:19.620013+00', 0.24275, '2026-12-30 00:36:19.620013+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:14.077534+00', '2026-12-30 00:36:14.077534+00', '2026-12-30 00:36:14.49107+00', '2026-12-30 00:36:15.054299+00', 0.563229, '2026-12-30 00:36:15.054299+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:23.297103+00', '2026-12-30 00:36:23.297103+00', 0, '2026-12-30 00:36:23.297103+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'clean_up', -1, 1, 'failed', '{"why":"raised","detail":"AirflowException: Bash command failed. The command returned a non-zero exit code 1."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/venv/lib/python3.11/site-packages/airflow/providers/standard/operators/bash.py", line 225, in execute
    raise AirflowException(
airflow.sdk.exceptions.AirflowException: Bash command failed. The command returned a non-zero exit code 1.', '2026-12-30 00:36:14.378841+00', '2026-12-30 00:36:14.378841+00', '2026-12-30 00:36:14.754845+00', '2026-12-30 00:36:15.054299+00', 0.299454, '2026-12-30 00:36:15.054299+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 00:36:13.577298+00', '2026-12-30 00:36:13.577298+00', '2026-12-30 00:36:14.25029+00', '2026-12-30 00:36:14.754845+00', 0.504555, '2026-12-30 00:36:14.754845+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (1, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.59911+00', '2026-12-30 00:36:12.59911+00', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:14.077534+00', 1.160776, '2026-12-30 00:36:14.077534+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:11.942498+00', '2026-12-30 00:36:11.942498+00', '2026-12-30 00:36:12.145534+00', '2026-12-30 00:36:12.761797+00', 0.616263, '2026-12-30 00:36:12.761797+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (3, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', 0, '2026-12-30 00:36:12.761797+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:12.006442+00', '2026-12-30 00:36:12.006442+00', '2026-12-30 00:36:12.28882+00', '2026-12-30 00:36:12.761797+00', 0.472977, '2026-12-30 00:36:12.761797+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', 0, '2026-12-30 00:36:12.761797+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'clean_up', -1, 2, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 1, NULL, NULL, '2026-12-30 00:36:24.480672+00', '2026-12-30 00:36:24.480672+00', '2026-12-30 00:36:24.638149+00', '2026-12-30 00:36:24.843707+00', 0.205558, '2026-12-30 00:36:24.843707+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 00:36:14.49107+00', '2026-12-30 00:36:14.49107+00', '2026-12-30 00:36:15.054299+00', '2026-12-30 00:36:15.259366+00', 0.205067, '2026-12-30 00:36:15.259366+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:13.239372+00', '2026-12-30 00:36:14.25029+00', 1.010918, '2026-12-30 00:36:14.25029+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'load', 0, 2, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 00:36:23.297103+00', '2026-12-30 00:36:23.297103+00', '2026-12-30 00:36:23.505292+00', '2026-12-30 00:36:23.938981+00', 0.433689, '2026-12-30 00:36:23.938981+00', 'recorder', NULL, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (2, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-atwvrb0u/home/fetched/dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 00:36:12.453378+00', '2026-12-30 00:36:12.453378+00', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:13.577298+00', 0.815501, '2026-12-30 00:36:13.577298+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (6, 'count', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:15.802498+00', '2026-12-30 00:36:15.802498+00', '2026-12-30 00:36:16.00165+00', '2026-12-30 00:36:16.349979+00', 0.348329, '2026-12-30 00:36:16.349979+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (4, 'load', 1, 1, 'success', '{"why":"marked","detail":"it was failed until 2026-12-30 00:36:19 UTC","by":"recorder"}', 0, NULL, NULL, '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:12.761797+00', '2026-12-30 00:36:13.239372+00', '2026-12-30 00:36:14.49107+00', 1.251698, '2026-12-30 00:36:19.15205+00', 'recorder', NULL, 'south', NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, 'Loaded by hand');
INSERT INTO public.task_instance VALUES (5, 'load', 1, 2, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 00:36:23.297103+00', '2026-12-30 00:36:23.297103+00', '2026-12-30 00:36:23.505292+00', '2026-12-30 00:36:24.013483+00', 0.508191, '2026-12-30 00:36:24.013483+00', 'recorder', NULL, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (7, 'count', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:24.978166+00', '2026-12-30 00:36:24.978166+00', '2026-12-30 00:36:25.146897+00', '2026-12-30 00:36:25.305216+00', 0.158319, '2026-12-30 00:36:25.305216+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (5, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:24.013483+00', '2026-12-30 00:36:24.013483+00', '2026-12-30 00:36:24.229266+00', '2026-12-30 00:36:24.480672+00', 0.251406, '2026-12-30 00:36:24.480672+00', 'recorder', NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:30.678019+00', '2026-12-30 00:36:30.678019+00', '2026-12-30 00:36:30.681732+00', '2026-12-30 00:36:30.738568+00', 0.056836, '2026-12-30 00:36:30.73882+00', 'recorder', 27717, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'extract', -1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:30.548681+00', '2026-12-30 00:36:30.548681+00', '2026-12-30 00:36:30.596905+00', '2026-12-30 00:36:30.677685+00', 0.08078, '2026-12-30 00:36:30.678019+00', 'recorder', 27716, NULL, NULL, 2, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'nothing_new', -1, 0, 'skipped', '{"why":"branch","causes":[["route",-1,"success"]]}', 0, NULL, NULL, NULL, NULL, '2026-12-30 00:36:30.73882+00', '2026-12-30 00:36:30.73882+00', 0, '2026-12-30 00:36:30.73882+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:30.9575+00', '2026-12-30 00:36:30.9575+00', '2026-12-30 00:36:30.970174+00', '2026-12-30 00:36:31.036442+00', 0.066268, '2026-12-30 00:36:31.036518+00', 'recorder', 27730, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.bash', '_BashDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'route', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:34.182548+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'load', 1, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:30.73882+00', '2026-12-30 00:36:30.73882+00', '2026-12-30 00:36:30.764027+00', '2026-12-30 00:36:30.884992+00', 0.120965, '2026-12-30 00:36:30.885195+00', 'recorder', 27728, 'south', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:30.73882+00', '2026-12-30 00:36:30.73882+00', '2026-12-30 00:36:30.763937+00', '2026-12-30 00:36:30.915501+00', 0.151564, '2026-12-30 00:36:30.915783+00', 'recorder', 27719, 'north', NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (8, 'publish', -1, 1, 'success', '{"why":"rule","rule":"none_failed_min_one_success","causes":[["load",0,"success"],["load",1,"success"]]}', 0, NULL, NULL, '2026-12-30 00:36:30.915783+00', '2026-12-30 00:36:30.915783+00', '2026-12-30 00:36:30.923944+00', '2026-12-30 00:36:30.95722+00', 0.033276, '2026-12-30 00:36:30.9575+00', 'recorder', 27729, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'small', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:34.182548+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'large', -1, 0, 'none', NULL, 2, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:34.182548+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (9, 'done', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:34.182548+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', NULL, NULL, NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (12, 'work', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:35.772603+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (11, 'work', -1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 00:36:39.609103+00', '2026-12-30 00:36:39.609103+00', '2026-12-30 00:36:39.71876+00', NULL, NULL, '2026-12-30 00:36:39.71876+00', 'recorder', NULL, NULL, '683916db5887674a560490f245fd6e4e', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/96e540568156ea81', '2026-12-30 00:36:50.886773+00', NULL);
INSERT INTO public.task_instance VALUES (211, 'chosen', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.661025+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'running', 0, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'running', 1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'deferred', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', 'Defers', 'Defers', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'retrying', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'rescheduled', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.sensor', 'DecoratedSensorOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'pooled', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'closed', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'chosen', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'choose', -1, 0, 'none', NULL, 0, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (212, 'passed_over', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.733071+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'choose', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["chosen"]}', NULL, '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.930625+00', '2026-12-30 00:36:39.609103+00', 0.678478, '2026-12-30 00:36:39.609103+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'passed_over', -1, 0, 'skipped', '{"why":"branch","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, NULL, NULL, '2026-12-30 00:36:39.609103+00', '2026-12-30 00:36:39.609103+00', 0, '2026-12-30 00:36:39.609103+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'retrying', -1, 1, 'up_for_retry', '{"why":"raised","detail":"ConnectionError: The warehouse is busy."}', 1, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-atwvrb0u/home/fetched/dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36/unfinished.py", line 37, in retrying
    raise ConnectionError("The warehouse is busy.")
ConnectionError: The warehouse is busy.', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.146103+00', '2026-12-30 00:36:39.609103+00', 0.463, '2026-12-30 00:36:39.609103+00', 'recorder', NULL, NULL, NULL, NULL, false, '2026-12-30 01:36:39.609103+00', 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'pooled', -1, 1, 'scheduled', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 00:36:38.745431+00', NULL, NULL, NULL, NULL, '2026-12-30 00:36:38.745431+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'closed', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'rescheduled', -1, 1, 'up_for_reschedule', '{"why":"rescheduled"}', 0, NULL, NULL, '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.28956+00', NULL, NULL, '2026-12-30 00:36:39.609103+00', 'recorder', NULL, NULL, NULL, NULL, false, '2026-12-30 01:36:39.454773+00', 1, '2026-12-30 00:36:39.28956+00', 0, NULL, NULL, 'default_pool', 1, 'default', '@task.sensor', 'DecoratedSensorOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (210, 'work', -1, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.609103+00', 0.863672, '2026-12-30 00:36:39.609103+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'chosen', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:47.079519+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'passed_over', -1, 0, 'none', NULL, 1, NULL, NULL, NULL, NULL, NULL, NULL, NULL, '2026-12-30 00:36:47.079519+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'deferred', -1, 1, 'deferred', '{"why":"deferred","detail":"Released"}', 0, NULL, NULL, '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.146103+00', NULL, NULL, '2026-12-30 00:36:39.473181+00', 'recorder', NULL, NULL, '59fdfd6545814f1d3b28cf5dc527f879', NULL, false, NULL, 0, NULL, 0, '{"classpath":"holding.Released","next_method":"resume","trigger_kwargs":{"word":"fired"},"next_kwargs":{"kept":{"rows":3}}}', NULL, 'default_pool', 1, 'default', 'Defers', 'Defers', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (10, 'work', -1, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:38.602964+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.473181+00', 0.72775, '2026-12-30 00:36:39.473181+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (215, 'choose', -1, 1, 'queued', '{"why":"no_parents"}', 0, NULL, NULL, '2026-12-30 00:36:47.1149+00', '2026-12-30 00:36:47.1149+00', NULL, NULL, NULL, '2026-12-30 00:36:47.1149+00', NULL, NULL, NULL, 'ef4dcb5559a4c61296f6d5fb0f0bea4f', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'pods', '@task.branch', '_BranchPythonDecoratedOperator', NULL, 'recorder/56ab2525a32c74c2', '2026-12-30 00:36:50.415687+00', NULL);
INSERT INTO public.task_instance VALUES (211, 'running', 0, 1, 'success', '{"why":"succeeded"}', 1, NULL, NULL, '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.930625+00', '2026-12-30 00:36:39.609103+00', 0.678478, '2026-12-30 00:36:39.609103+00', 'recorder', NULL, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (211, 'running', 1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:38.745431+00', '2026-12-30 00:36:39.232634+00', NULL, NULL, '2026-12-30 00:36:39.232634+00', 'recorder', NULL, NULL, '5ca1ccb5d1cbbded483528da2c58a4bd', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'warehouse', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/3c899d6c3458259e', '2026-12-30 00:36:50.549017+00', NULL);
INSERT INTO public.task_instance VALUES (214, 'choose', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["chosen"]}', NULL, '2026-12-30 00:36:44.661275+00', '2026-12-30 00:36:44.661275+00', '2026-12-30 00:36:44.716791+00', '2026-12-30 00:36:44.767896+00', 0.051105, '2026-12-30 00:36:44.768128+00', 'recorder', 27902, NULL, NULL, NULL, true, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task.branch', '_BranchPythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (214, 'passed_over', -1, 0, 'skipped', '{"why":"branch","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, NULL, NULL, '2026-12-30 00:36:44.768128+00', '2026-12-30 00:36:44.768128+00', 0, '2026-12-30 00:36:44.768128+00', NULL, NULL, NULL, NULL, NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (214, 'chosen', -1, 1, 'running', '{"why":"rule","rule":"all_success","causes":[["choose",-1,"success"]]}', 1, NULL, NULL, '2026-12-30 00:36:44.768128+00', '2026-12-30 00:36:44.768128+00', '2026-12-30 00:36:44.788525+00', NULL, NULL, '2026-12-30 00:36:44.839371+00', 'recorder', 27903, NULL, '3c584af7dbbafd6b06006c49e166d96e', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, NULL, NULL, NULL);
INSERT INTO public.task_instance VALUES (213, 'work', -1, 1, 'running', '{"why":"no_parents"}', 1, NULL, NULL, '2026-12-30 00:36:39.71876+00', '2026-12-30 00:36:39.71876+00', '2026-12-30 00:36:39.894025+00', NULL, NULL, '2026-12-30 00:36:39.894025+00', 'recorder', NULL, NULL, 'a9eed28cf79771e1f009715bdb4a6fe3', NULL, false, NULL, 0, NULL, 0, NULL, NULL, 'default_pool', 1, 'default', '@task', '_PythonDecoratedOperator', NULL, 'recorder/73f5ecfa930aae9f', '2026-12-30 00:36:51.028815+00', NULL);
INSERT INTO public.task_state VALUES (211, 'retrying', -1, 'job', '2026-12-30 00:36:39.47194+00', NULL, '"job-7"');
INSERT INTO public.task_try VALUES (5, 'clean_up', -1, 1, 'success', '{"why":"rule","rule":"all_done","causes":[["publish",-1,"upstream_failed"]]}', 0, NULL, NULL, '2026-12-30 00:36:14.49107+00', '2026-12-30 00:36:14.49107+00', '2026-12-30 00:36:15.054299+00', '2026-12-30 00:36:15.259366+00', 0.205067, '2026-12-30 00:36:22.807671+00', 'recorder', NULL, NULL, 1);
INSERT INTO public.task_try VALUES (5, 'load', 0, 1, 'success', '{"why":"succeeded"}', 0, NULL, NULL, '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:13.577298+00', '2026-12-30 00:36:14.754845+00', 1.177547, '2026-12-30 00:36:22.807671+00', 'recorder', NULL, 'north', 1);
INSERT INTO public.task_try VALUES (5, 'load', 1, 1, 'failed', '{"why":"raised","detail":"ValueError: The feed is corrupt."}', 0, NULL, 'Traceback (most recent call last):
  File "/srv/verdag-recording/tmp/verdag-worker-atwvrb0u/home/fetched/dd460123bb2d4f58c732903427bd09ae0613e64431875d09265dc9b34553ee36/orders.py", line 23, in load
    raise ValueError("The feed is corrupt.")
ValueError: The feed is corrupt.', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:12.916758+00', '2026-12-30 00:36:13.577298+00', '2026-12-30 00:36:14.49107+00', 0.913772, '2026-12-30 00:36:22.807671+00', 'recorder', NULL, 'south', 1);
INSERT INTO public.task_try VALUES (5, 'route', -1, 1, 'success', '{"why":"succeeded"}', 0, '{"kind":"follow","task_ids":["load"]}', NULL, '2026-12-30 00:36:12.006442+00', '2026-12-30 00:36:12.006442+00', '2026-12-30 00:36:12.350529+00', '2026-12-30 00:36:12.916758+00', 0.566229, '2026-12-30 00:36:22.807671+00', 'recorder', NULL, NULL, 1);
INSERT INTO public.variable VALUES ('region', 'gAAAAABrNFHwGm3pla-pq4n-Ygmrc_VnVgY8Huy121NoQqbzS_yVZwJjUX4OwjhVIW62erUwrJuK5c5CmDdMn3oUc33ygPYvGw==', 'Where orders come from');
INSERT INTO public.variable VALUES ('api_token', 'gAAAAABrNFHzNk9qxbuemxJA_XnjnABHQc-aqafjpUKn2fbZOqPp1E1-JX5F0V6H0T_6Tg_rZcCfvtlvOuZjGh-WlO5T0FocZQ==', NULL);
INSERT INTO public.verdag_version VALUES ('0001');
INSERT INTO public.verdict VALUES (1, 2, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 00:36:14.754845+00');
INSERT INTO public.verdict VALUES (2, 3, 'failed', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`clean_up` failed: it raised AirflowException: Bash command failed. The command returned a non-zero exit code 1.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","One of `load` and `nothing_new` must succeed, and none did.","The run''s state is `failed`, not `success`."]', '2026-12-30 00:36:15.054299+00');
INSERT INTO public.verdict VALUES (3, 4, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 00:36:15.259366+00');
INSERT INTO public.verdict VALUES (4, 5, 'success', 'REPAIR', '["`load[1]` failed: it raised ValueError: The feed is corrupt.","`nothing_new` was skipped: not chosen by the branch `route`.","`publish` was blocked by `load`.","The run is green: the `all_done` leaf `clean_up` hid both.","One of `load` and `nothing_new` must succeed, and none did."]', '2026-12-30 00:36:15.259366+00');
INSERT INTO public.verdict VALUES (5, 1, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:15.584633+00');
INSERT INTO public.verdict VALUES (6, 6, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:16.349979+00');
INSERT INTO public.verdict VALUES (7, 4, 'success', 'HOLD', '["`load[1]` was marked `success` by recorder, and the contract does not have `allow_marked`."]', '2026-12-30 00:36:19.620013+00');
INSERT INTO public.verdict VALUES (8, 5, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:24.843707+00');
INSERT INTO public.verdict VALUES (9, 7, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:25.305216+00');
INSERT INTO public.verdict VALUES (10, 8, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:31.036518+00');
INSERT INTO public.verdict VALUES (11, 10, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:39.473181+00');
INSERT INTO public.verdict VALUES (12, 210, 'success', 'ACCEPT', '[]', '2026-12-30 00:36:39.609103+00');
INSERT INTO public.xcom VALUES (1, 'extract', -1, 'source', false, '2026-12-30 00:36:11.461345+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (2, 'extract', -1, 'source', false, '2026-12-30 00:36:11.502916+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (1, 'extract', -1, 'return_value', false, '2026-12-30 00:36:11.509501+00', '["north","south"]');
INSERT INTO public.xcom VALUES (2, 'extract', -1, 'return_value', false, '2026-12-30 00:36:11.545893+00', '["north","south"]');
INSERT INTO public.xcom VALUES (3, 'extract', -1, 'source', false, '2026-12-30 00:36:11.576607+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (3, 'extract', -1, 'return_value', false, '2026-12-30 00:36:11.654134+00', '["north","south"]');
INSERT INTO public.xcom VALUES (4, 'extract', -1, 'source', false, '2026-12-30 00:36:11.689332+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (5, 'extract', -1, 'source', false, '2026-12-30 00:36:11.802054+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (4, 'extract', -1, 'return_value', false, '2026-12-30 00:36:11.791584+00', '["north","south"]');
INSERT INTO public.xcom VALUES (5, 'extract', -1, 'return_value', false, '2026-12-30 00:36:11.929365+00', '["north","south"]');
INSERT INTO public.xcom VALUES (2, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:12.18656+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (2, 'route', -1, 'return_value', false, '2026-12-30 00:36:12.258042+00', '"load"');
INSERT INTO public.xcom VALUES (1, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:12.261962+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (1, 'route', -1, 'return_value', false, '2026-12-30 00:36:12.377726+00', '"load"');
INSERT INTO public.xcom VALUES (3, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:12.399924+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (4, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:12.515214+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (3, 'route', -1, 'return_value', false, '2026-12-30 00:36:12.525627+00', '"load"');
INSERT INTO public.xcom VALUES (4, 'route', -1, 'return_value', false, '2026-12-30 00:36:12.579464+00', '"load"');
INSERT INTO public.xcom VALUES (1, 'load', 0, 'return_value', false, '2026-12-30 00:36:13.765961+00', '5');
INSERT INTO public.xcom VALUES (2, 'load', 0, 'return_value', false, '2026-12-30 00:36:13.823703+00', '5');
INSERT INTO public.xcom VALUES (1, 'load', 1, 'return_value', false, '2026-12-30 00:36:13.885531+00', '5');
INSERT INTO public.xcom VALUES (4, 'load', 0, 'return_value', false, '2026-12-30 00:36:13.921078+00', '5');
INSERT INTO public.xcom VALUES (3, 'load', 0, 'return_value', false, '2026-12-30 00:36:14.365424+00', '5');
INSERT INTO public.xcom VALUES (2, 'clean_up', -1, 'return_value', false, '2026-12-30 00:36:14.470243+00', '""');
INSERT INTO public.xcom VALUES (4, 'clean_up', -1, 'return_value', false, '2026-12-30 00:36:15.157923+00', '""');
INSERT INTO public.xcom VALUES (1, 'clean_up', -1, 'return_value', false, '2026-12-30 00:36:15.418741+00', '""');
INSERT INTO public.xcom VALUES (6, 'count', -1, 'return_value', false, '2026-12-30 00:36:16.186684+00', '[{"__classname__":"builtins.tuple","__version__":1,"__data__":["orders",1]}]');
INSERT INTO public.xcom VALUES (5, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:23.15712+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (5, 'route', -1, 'return_value', false, '2026-12-30 00:36:23.191614+00', '"load"');
INSERT INTO public.xcom VALUES (5, 'load', 0, 'return_value', false, '2026-12-30 00:36:23.779499+00', '5');
INSERT INTO public.xcom VALUES (5, 'load', 1, 'return_value', false, '2026-12-30 00:36:23.87826+00', '5');
INSERT INTO public.xcom VALUES (5, 'clean_up', -1, 'return_value', false, '2026-12-30 00:36:24.747074+00', '""');
INSERT INTO public.xcom VALUES (7, 'count', -1, 'return_value', false, '2026-12-30 00:36:25.235032+00', '[{"__classname__":"builtins.tuple","__version__":1,"__data__":["orders",1]}]');
INSERT INTO public.xcom VALUES (8, 'extract', -1, 'source', false, '2026-12-30 00:36:30.654211+00', '{"name":"it''s 100% größer ✓","rows":[1,2.5,null]}');
INSERT INTO public.xcom VALUES (8, 'extract', -1, 'return_value', false, '2026-12-30 00:36:30.66815+00', '["north","south"]');
INSERT INTO public.xcom VALUES (8, 'route', -1, 'skipmixin_key', false, '2026-12-30 00:36:30.722456+00', '{"followed":["load"]}');
INSERT INTO public.xcom VALUES (8, 'route', -1, 'return_value', false, '2026-12-30 00:36:30.732009+00', '"load"');
INSERT INTO public.xcom VALUES (8, 'load', 1, 'return_value', false, '2026-12-30 00:36:30.879037+00', '5');
INSERT INTO public.xcom VALUES (8, 'load', 0, 'return_value', false, '2026-12-30 00:36:30.911312+00', '5');
INSERT INTO public.xcom VALUES (8, 'clean_up', -1, 'return_value', false, '2026-12-30 00:36:31.028114+00', '""');
INSERT INTO public.xcom VALUES (10, 'work', -1, 'return_value', false, '2026-12-30 00:36:39.347733+00', '1');
INSERT INTO public.xcom VALUES (211, 'choose', -1, 'skipmixin_key', false, '2026-12-30 00:36:39.34228+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (211, 'running', 0, 'return_value', false, '2026-12-30 00:36:39.390196+00', '1');
INSERT INTO public.xcom VALUES (210, 'work', -1, 'return_value', false, '2026-12-30 00:36:39.415849+00', '1');
INSERT INTO public.xcom VALUES (211, 'choose', -1, 'return_value', false, '2026-12-30 00:36:39.477129+00', '"chosen"');
INSERT INTO public.xcom VALUES (214, 'choose', -1, 'skipmixin_key', false, '2026-12-30 00:36:44.753096+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (214, 'choose', -1, 'return_value', false, '2026-12-30 00:36:44.760515+00', '"chosen"');
INSERT INTO public.xcom VALUES (215, 'choose', -1, 'skipmixin_key', false, '2026-12-30 00:36:50.385277+00', '{"followed":["chosen"]}');
INSERT INTO public.xcom VALUES (215, 'choose', -1, 'return_value', false, '2026-12-30 00:36:50.398371+00', '"chosen"');
SELECT pg_catalog.setval('public.asset_alias_key_seq', 1, true);
SELECT pg_catalog.setval('public.asset_event_key_seq', 6, true);
SELECT pg_catalog.setval('public.asset_key_seq', 4, true);
SELECT pg_catalog.setval('public.asset_reference_key_seq', 6, true);
SELECT pg_catalog.setval('public.backfill_key_seq', 1, true);
SELECT pg_catalog.setval('public.dag_run_key_seq', 215, true);
SELECT pg_catalog.setval('public.dag_version_key_seq', 14, true);
SELECT pg_catalog.setval('public.event_log_key_seq', 228, true);
SELECT pg_catalog.setval('public.import_error_key_seq', 1, true);
SELECT pg_catalog.setval('public.inbox_key_seq', 87, true);
SELECT pg_catalog.setval('public.notice_key_seq', 5, true);
SELECT pg_catalog.setval('public.verdict_key_seq', 12, true);
ALTER TABLE ONLY public.account
    ADD CONSTRAINT pk_account PRIMARY KEY (name);
ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT pk_alias_asset PRIMARY KEY (alias_key, asset_key);
ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT pk_alias_event PRIMARY KEY (alias_key, event_key);
ALTER TABLE ONLY public.asset
    ADD CONSTRAINT pk_asset PRIMARY KEY (key);
ALTER TABLE ONLY public.asset_alias
    ADD CONSTRAINT pk_asset_alias PRIMARY KEY (key);
ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT pk_asset_event PRIMARY KEY (key);
ALTER TABLE ONLY public.asset_reference
    ADD CONSTRAINT pk_asset_reference PRIMARY KEY (key);
ALTER TABLE ONLY public.asset_state
    ADD CONSTRAINT pk_asset_state PRIMARY KEY (identity, standalone, key);
ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT pk_backfill PRIMARY KEY (key);
ALTER TABLE ONLY public.backfill_slot
    ADD CONSTRAINT pk_backfill_slot PRIMARY KEY (backfill_key, "position");
ALTER TABLE ONLY public.busy_agent
    ADD CONSTRAINT pk_busy_agent PRIMARY KEY (token);
ALTER TABLE ONLY public.code_blob
    ADD CONSTRAINT pk_code_blob PRIMARY KEY (sha256);
ALTER TABLE ONLY public.code_snapshot
    ADD CONSTRAINT pk_code_snapshot PRIMARY KEY (digest);
ALTER TABLE ONLY public.connection
    ADD CONSTRAINT pk_connection PRIMARY KEY (conn_id);
ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT pk_consumed_event PRIMARY KEY (run_key, event_key);
ALTER TABLE ONLY public.dag
    ADD CONSTRAINT pk_dag PRIMARY KEY (dag_id);
ALTER TABLE ONLY public.dag_file
    ADD CONSTRAINT pk_dag_file PRIMARY KEY (file);
ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT pk_dag_run PRIMARY KEY (key);
ALTER TABLE ONLY public.dag_tag
    ADD CONSTRAINT pk_dag_tag PRIMARY KEY (dag_id, name);
ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT pk_dag_version PRIMARY KEY (key);
ALTER TABLE ONLY public.event_log
    ADD CONSTRAINT pk_event_log PRIMARY KEY (key);
ALTER TABLE ONLY public.favorite
    ADD CONSTRAINT pk_favorite PRIMARY KEY ("user", dag_id);
ALTER TABLE ONLY public.held_update
    ADD CONSTRAINT pk_held_update PRIMARY KEY (run_key, task_id, map_index);
ALTER TABLE ONLY public.import_error
    ADD CONSTRAINT pk_import_error PRIMARY KEY (key);
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT pk_inbox PRIMARY KEY (key);
ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT pk_log_piece PRIMARY KEY (log, stop);
ALTER TABLE ONLY public.notice
    ADD CONSTRAINT pk_notice PRIMARY KEY (key);
ALTER TABLE ONLY public.owner
    ADD CONSTRAINT pk_owner PRIMARY KEY (id);
ALTER TABLE ONLY public.pool
    ADD CONSTRAINT pk_pool PRIMARY KEY (name);
ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT pk_queued_event PRIMARY KEY (dag_id, event_key);
ALTER TABLE ONLY public.rendered_fields
    ADD CONSTRAINT pk_rendered_fields PRIMARY KEY (run_key, task_id, map_index);
ALTER TABLE ONLY public.revoked_token
    ADD CONSTRAINT pk_revoked_token PRIMARY KEY (id);
ALTER TABLE ONLY public.task_instance
    ADD CONSTRAINT pk_task_instance PRIMARY KEY (run_key, task_id, map_index);
ALTER TABLE ONLY public.task_state
    ADD CONSTRAINT pk_task_state PRIMARY KEY (run_key, task_id, map_index, key);
ALTER TABLE ONLY public.task_try
    ADD CONSTRAINT pk_task_try PRIMARY KEY (run_key, task_id, map_index, try_number);
ALTER TABLE ONLY public.variable
    ADD CONSTRAINT pk_variable PRIMARY KEY (key);
ALTER TABLE ONLY public.verdict
    ADD CONSTRAINT pk_verdict PRIMARY KEY (key);
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT pk_xcom PRIMARY KEY (run_key, task_id, map_index, key);
ALTER TABLE ONLY public.asset_alias
    ADD CONSTRAINT uq_asset_alias_name UNIQUE (name);
ALTER TABLE ONLY public.asset
    ADD CONSTRAINT uq_asset_identity UNIQUE (identity);
ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT uq_dag_run_dag_id_run_id UNIQUE (dag_id, run_id);
ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT uq_dag_version_dag_id_number UNIQUE (dag_id, number);
ALTER TABLE ONLY public.dag_version
    ADD CONSTRAINT uq_dag_version_uid UNIQUE (uid);
ALTER TABLE ONLY public.import_error
    ADD CONSTRAINT uq_import_error_file UNIQUE (file);
ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT uq_log_piece_piece_id UNIQUE (piece_id);
ALTER TABLE ONLY public.verdag_version
    ADD CONSTRAINT verdag_version_pkey PRIMARY KEY (version_num);
CREATE INDEX ix_alias_asset_asset_key ON public.alias_asset USING btree (asset_key);
CREATE INDEX ix_alias_event_event_key ON public.alias_event USING btree (event_key);
CREATE INDEX ix_asset_event_asset_key_created_at ON public.asset_event USING btree (asset_key, created_at);
CREATE INDEX ix_asset_event_source_dag_id_source_run_id ON public.asset_event USING btree (source_dag_id, source_run_id);
CREATE INDEX ix_asset_name ON public.asset USING hash (name);
CREATE INDEX ix_asset_reference_dag_id ON public.asset_reference USING btree (dag_id);
CREATE INDEX ix_asset_reference_name ON public.asset_reference USING hash (name);
CREATE INDEX ix_asset_reference_uri ON public.asset_reference USING hash (uri);
CREATE INDEX ix_asset_uri ON public.asset USING hash (uri);
CREATE INDEX ix_backfill_completed_at ON public.backfill USING btree (completed_at);
CREATE INDEX ix_backfill_dag_id ON public.backfill USING btree (dag_id);
CREATE INDEX ix_busy_agent_run_key_task_id_map_index ON public.busy_agent USING btree (run_key, task_id, map_index);
CREATE INDEX ix_consumed_event_event_key ON public.consumed_event USING btree (event_key);
CREATE INDEX ix_dag_file ON public.dag USING btree (file);
CREATE INDEX ix_dag_file_compiled_from ON public.dag_file USING btree (compiled_from);
CREATE INDEX ix_dag_is_paused_is_stale_next_run_after ON public.dag USING btree (is_paused, is_stale, next_run_after);
CREATE INDEX ix_dag_run_backfill_id ON public.dag_run USING btree (backfill_id);
CREATE INDEX ix_dag_run_dag_id_run_after ON public.dag_run USING btree (dag_id, run_after);
CREATE INDEX ix_dag_run_false_green ON public.dag_run USING btree (end_date) WHERE ((state = 'success'::text) AND (decision <> 'ACCEPT'::text));
CREATE INDEX ix_dag_run_state_dag_id_run_after ON public.dag_run USING btree (state, dag_id, run_after);
CREATE INDEX ix_dag_run_version_key ON public.dag_run USING btree (version_key);
CREATE INDEX ix_dag_version_dag_id_fingerprint ON public.dag_version USING btree (dag_id, fingerprint);
CREATE INDEX ix_event_log_dag_id_created_at ON public.event_log USING btree (dag_id, created_at);
CREATE INDEX ix_inbox_run_key ON public.inbox USING btree (run_key);
CREATE INDEX ix_log_piece_run_key ON public.log_piece USING btree (run_key);
CREATE INDEX ix_notice_due_at ON public.notice USING btree (due_at);
CREATE INDEX ix_queued_event_event_key ON public.queued_event USING btree (event_key);
CREATE INDEX ix_queued_event_weighed_dag_id ON public.queued_event USING btree (weighed, dag_id);
CREATE INDEX ix_verdict_run_key ON public.verdict USING btree (run_key);
CREATE UNIQUE INDEX uq_dag_run_logical_date ON public.dag_run USING btree (dag_id, logical_date) WHERE (standalone = false);
CREATE UNIQUE INDEX uq_task_instance_token ON public.task_instance USING btree (token) WHERE (token IS NOT NULL);
ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT fk_alias_asset_alias_key FOREIGN KEY (alias_key) REFERENCES public.asset_alias(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.alias_asset
    ADD CONSTRAINT fk_alias_asset_asset_key FOREIGN KEY (asset_key) REFERENCES public.asset(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT fk_alias_event_alias_key FOREIGN KEY (alias_key) REFERENCES public.asset_alias(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.alias_event
    ADD CONSTRAINT fk_alias_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.asset_event
    ADD CONSTRAINT fk_asset_event_asset_key FOREIGN KEY (asset_key) REFERENCES public.asset(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.asset_reference
    ADD CONSTRAINT fk_asset_reference_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.backfill
    ADD CONSTRAINT fk_backfill_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.backfill_slot
    ADD CONSTRAINT fk_backfill_slot_backfill_key FOREIGN KEY (backfill_key) REFERENCES public.backfill(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.busy_agent
    ADD CONSTRAINT fk_busy_agent_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT fk_consumed_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.consumed_event
    ADD CONSTRAINT fk_consumed_event_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.dag_run
    ADD CONSTRAINT fk_dag_run_version_key FOREIGN KEY (version_key) REFERENCES public.dag_version(key);
ALTER TABLE ONLY public.dag_tag
    ADD CONSTRAINT fk_dag_tag_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.dag
    ADD CONSTRAINT fk_dag_version_key FOREIGN KEY (version_key) REFERENCES public.dag_version(key);
ALTER TABLE ONLY public.favorite
    ADD CONSTRAINT fk_favorite_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.held_update
    ADD CONSTRAINT fk_held_update_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.inbox
    ADD CONSTRAINT fk_inbox_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.log_piece
    ADD CONSTRAINT fk_log_piece_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT fk_queued_event_dag_id FOREIGN KEY (dag_id) REFERENCES public.dag(dag_id) ON DELETE CASCADE;
ALTER TABLE ONLY public.queued_event
    ADD CONSTRAINT fk_queued_event_event_key FOREIGN KEY (event_key) REFERENCES public.asset_event(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.rendered_fields
    ADD CONSTRAINT fk_rendered_fields_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.task_instance
    ADD CONSTRAINT fk_task_instance_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.task_state
    ADD CONSTRAINT fk_task_state_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.task_try
    ADD CONSTRAINT fk_task_try_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.verdict
    ADD CONSTRAINT fk_verdict_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
ALTER TABLE ONLY public.xcom
    ADD CONSTRAINT fk_xcom_run_key FOREIGN KEY (run_key) REFERENCES public.dag_run(key) ON DELETE CASCADE;
