-- docs/archive.md describes each column.

CREATE SCHEMA IF NOT EXISTS upcard;

CREATE TABLE upcard.archive (id text NOT NULL, format integer NOT NULL);
INSERT INTO upcard.archive VALUES (gen_random_uuid(), 2);

CREATE TABLE upcard.rounds (
    id bigint PRIMARY KEY,
    ended_at timestamptz NOT NULL,
    table_id text COLLATE "C" NOT NULL,
    player text COLLATE "C" NOT NULL,
    visit bigint NOT NULL,
    round bigint NOT NULL,
    entry bytea NOT NULL,
    -- The rest is read out of `entry`, and is null if that is damaged.
    rules text,
    void boolean,
    tournament boolean,
    initial_stake bigint,
    staked bigint,
    returned bigint,
    side_staked bigint,
    side_returned bigint,
    balance_before bigint,
    bought_in bigint,
    balance_after bigint,
    dealer text,
    hands text,
    outcomes text,
    UNIQUE (player, visit, table_id, round)
);
CREATE INDEX ON upcard.rounds (player, id);
CREATE INDEX ON upcard.rounds (table_id, id);
CREATE INDEX ON upcard.rounds (table_id, round);
CREATE INDEX ON upcard.rounds (round, id);
CREATE INDEX ON upcard.rounds (ended_at);

CREATE TABLE upcard.undone_rounds (LIKE upcard.rounds);

CREATE TABLE upcard.visits (
    player text COLLATE "C",
    position bigint,
    ended_at timestamptz NOT NULL,
    table_id text COLLATE "C",
    visit bigint,
    entry bytea NOT NULL,
    PRIMARY KEY (player, position)
);
CREATE INDEX ON upcard.visits (ended_at);

CREATE TABLE upcard.erasures (player text COLLATE "C" PRIMARY KEY, through timestamptz NOT NULL);

CREATE TABLE upcard.rewinds (
    table_id text COLLATE "C",
    first_round bigint NOT NULL,
    next_round bigint,
    through timestamptz NOT NULL,
    PRIMARY KEY (table_id, next_round)
);

-- Writers take turns, each until it has committed. So ids become visible in rising order, and a
-- cursor on them skips no row, as one on a plain sequence would.
CREATE FUNCTION upcard.start_writing() RETURNS void LANGUAGE plpgsql AS $$
BEGIN
    LOCK upcard.erasures IN SHARE ROW EXCLUSIVE MODE;
    IF current_setting('synchronous_commit') = 'off' THEN  -- The store's copy is about to go.
        SET LOCAL synchronous_commit = on;
    END IF;
END $$;

CREATE FUNCTION upcard.insert_rounds(incoming upcard.rounds[]) RETURNS bigint LANGUAGE sql AS $$
    WITH inserted AS (
        INSERT INTO upcard.rounds
        SELECT
            -- Ids keep up with the clock, so that none comes again after a restore.
            ordinality + (SELECT greatest(max(id), (extract(epoch FROM now()) * 1e6)::bigint)
                          FROM upcard.rounds),
            ended_at, table_id, player, visit, round, entry, rules, void, tournament,
            initial_stake, staked, returned, side_staked, side_returned,
            balance_before, bought_in, balance_after, dealer, hands, outcomes
        FROM unnest(incoming) WITH ORDINALITY AS i
        WHERE NOT EXISTS (SELECT FROM upcard.erasures e
                          WHERE e.player = i.player AND e.through >= i.ended_at)
        ON CONFLICT (player, visit, table_id, round) DO NOTHING
        RETURNING 1
    )
    SELECT count(*) FROM inserted
$$;

-- One call is one transaction, so a server that stalls can't hold the lock. It is idempotent.
CREATE FUNCTION upcard.add(
    new_rounds upcard.rounds[], new_visits upcard.visits[], new_rewinds upcard.rewinds[]
) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    rewind upcard.rewinds;
BEGIN
    PERFORM upcard.start_writing();

    IF upcard.insert_rounds(new_rounds) < cardinality(new_rounds) THEN
        -- A later round under an archived one's number means that the store went back. It has
        -- undone that round, and those that followed it in the same log.
        WITH replacing AS (
            SELECT i.* FROM unnest(new_rounds) i
            WHERE i.rules IS NOT NULL AND (
                SELECT r.entry <> i.entry AND r.ended_at < i.ended_at FROM upcard.rounds r
                WHERE (r.player, r.visit, r.table_id, r.round)
                    = (i.player, i.visit, i.table_id, i.round))
        ), undone AS (
            DELETE FROM upcard.rounds WHERE id = ANY (ARRAY(
                SELECT r.id FROM replacing i JOIN upcard.rounds r USING (player, visit, table_id)
                WHERE r.round >= i.round AND r.ended_at < i.ended_at))
            RETURNING *
        )
        INSERT INTO upcard.undone_rounds SELECT * FROM undone;
        IF FOUND THEN
            PERFORM upcard.insert_rounds(new_rounds);
        END IF;
    END IF;

    -- A table that went back has lost the rounds whose numbers it skipped. A drain may have read
    -- some of them before the loss, and bring them only now.
    INSERT INTO upcard.rewinds SELECT * FROM unnest(new_rewinds) ON CONFLICT DO NOTHING;
    FOR rewind IN SELECT * FROM upcard.rewinds WHERE table_id = ANY (ARRAY(
        SELECT table_id FROM unnest(new_rounds) UNION SELECT table_id FROM unnest(new_rewinds)))
    LOOP
        WITH undone AS (
            DELETE FROM upcard.rounds
            WHERE table_id = rewind.table_id AND ended_at < rewind.through
                AND round >= rewind.first_round AND round < rewind.next_round
            RETURNING *
        )
        INSERT INTO upcard.undone_rounds SELECT * FROM undone;
    END LOOP;

    INSERT INTO upcard.visits AS v
    SELECT * FROM unnest(new_visits) i
    WHERE NOT EXISTS (SELECT FROM upcard.erasures e
                      WHERE e.player = i.player AND e.through >= i.ended_at)
    ON CONFLICT (player, position) DO UPDATE
    SET (ended_at, table_id, visit, entry)
        = (excluded.ended_at, excluded.table_id, excluded.visit, excluded.entry)
    WHERE v.ended_at < excluded.ended_at AND excluded.table_id IS NOT NULL;
END $$;
