-- The gradebook, format 2. docs/formats.md describes it. JSON columns are written by codec.py.
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE classes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    name TEXT NOT NULL UNIQUE,
    planned INTEGER NOT NULL DEFAULT 0         -- made by hand, so it is shown while it is empty
);
CREATE TABLE children (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class_id INTEGER NOT NULL REFERENCES classes,
    name TEXT NOT NULL,
    enrolled INTEGER NOT NULL DEFAULT 0,       -- put on the roster by hand
    archived INTEGER NOT NULL DEFAULT 0,
    UNIQUE (class_id, name)
);
-- What a child was called before, or is called in somebody's files.
CREATE TABLE aliases (
    class_id INTEGER NOT NULL REFERENCES classes,
    name TEXT NOT NULL,
    child_id INTEGER NOT NULL REFERENCES children ON DELETE CASCADE,
    PRIMARY KEY (class_id, name)
);
CREATE TABLE items (id INTEGER PRIMARY KEY, item BLOB NOT NULL UNIQUE);  -- JSON, through zlib
CREATE TABLE word_lists (name TEXT PRIMARY KEY, words TEXT NOT NULL);
CREATE TABLE rounds (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    class_id INTEGER NOT NULL REFERENCES classes,
    name TEXT NOT NULL,
    date TEXT NOT NULL DEFAULT '',
    position INTEGER NOT NULL,
    planned INTEGER NOT NULL DEFAULT 0,        -- made by hand, so it is shown while it has no answers
    words TEXT NOT NULL DEFAULT '{}',          -- word: item id
    spare_words TEXT NOT NULL DEFAULT '{}',    -- the rest of the list that it was scored against
    UNIQUE (class_id, name)
);
CREATE TABLE absences (
    round_id INTEGER NOT NULL REFERENCES rounds ON DELETE CASCADE,
    child_id INTEGER NOT NULL REFERENCES children ON DELETE CASCADE,
    PRIMARY KEY (round_id, child_id)
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    time TEXT NOT NULL,
    model TEXT NOT NULL,
    about TEXT NOT NULL,
    options TEXT NOT NULL DEFAULT '{}'
);
CREATE TABLE sources (id INTEGER PRIMARY KEY, paths TEXT NOT NULL UNIQUE);  -- what a run was given
CREATE TABLE answers (
    id INTEGER PRIMARY KEY,
    key TEXT NOT NULL UNIQUE,                  -- the id that pages and exports show
    shown INTEGER NOT NULL DEFAULT 1,          -- 0 once it is replaced
    position INTEGER NOT NULL,
    round_id INTEGER NOT NULL REFERENCES rounds,
    child_id INTEGER REFERENCES children,
    word TEXT NOT NULL,
    task TEXT NOT NULL,
    content TEXT NOT NULL,                     -- a hash of the recording or the typed text
    read_as TEXT NOT NULL,                     -- the labels that its input gave it
    reassigned INTEGER NOT NULL DEFAULT 0,     -- by hand, so those labels no longer place it
    doubts TEXT NOT NULL DEFAULT '[]',         -- the gradebook's own
    duplicate INTEGER,                         -- one of several to its item; NULL leaves it as read
    run_id INTEGER REFERENCES runs,
    source_id INTEGER REFERENCES sources,
    score_id INTEGER,
    first_score_id INTEGER
);
CREATE INDEX answers_by_round ON answers (round_id);
CREATE INDEX answers_by_child ON answers (child_id);
CREATE INDEX answers_by_item ON answers (word, task);
CREATE INDEX answers_by_content ON answers (content);
CREATE INDEX answers_by_source ON answers (source_id);
CREATE INDEX answers_in_order ON answers (shown, position);
CREATE TABLE scores (
    id INTEGER PRIMARY KEY,
    answer_id INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    correction_id INTEGER,                     -- the decision whose transcript was scored
    time TEXT NOT NULL,
    status TEXT NOT NULL,                      -- empty while it waits to be scored
    response TEXT NOT NULL
);
CREATE INDEX scores_by_answer ON scores (answer_id, correction_id);
CREATE INDEX scores_waiting ON scores (answer_id) WHERE status = '';
CREATE TABLE decisions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    answer_id INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    word TEXT NOT NULL,                        -- a verdict holds for this item alone
    task TEXT NOT NULL,
    reviewer TEXT NOT NULL,
    undoes INTEGER UNIQUE,
    decision TEXT NOT NULL
);
CREATE INDEX decisions_by_answer ON decisions (answer_id);
CREATE INDEX decisions_by_item ON decisions (word, task);
CREATE INDEX decisions_by_reviewer ON decisions (reviewer, id);
CREATE VIEW standing AS
    SELECT * FROM decisions d
    WHERE undoes IS NULL AND NOT EXISTS (SELECT 1 FROM decisions u WHERE u.undoes = d.id);
-- What a later run replaced, so that it can be brought back.
CREATE TABLE versions (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    time TEXT NOT NULL,
    whole INTEGER NOT NULL,                    -- everything that was shown, or only some answers
    rounds TEXT NOT NULL                       -- [id, date, position, words, spare_words] for each
);
CREATE TABLE kept (
    version_id INTEGER NOT NULL REFERENCES versions ON DELETE CASCADE,
    answer_id INTEGER NOT NULL REFERENCES answers ON DELETE CASCADE,
    position INTEGER NOT NULL,
    round_id INTEGER NOT NULL,
    child_id INTEGER,
    word TEXT NOT NULL,
    task TEXT NOT NULL,
    read_as TEXT NOT NULL,
    run_id INTEGER,
    source_id INTEGER,
    score_id INTEGER,
    PRIMARY KEY (version_id, answer_id)
) WITHOUT ROWID;
CREATE INDEX kept_by_answer ON kept (answer_id);
-- Where exports were written, so that forgetting a child can find them.
CREATE TABLE exports (path TEXT PRIMARY KEY, digest TEXT NOT NULL);
