"""The layout of the store. Its format is the number of migrations that it has been through."""

FORMAT_1 = """
create table projects (
    key text primary key,           -- "id.creation time": a new Label Studio uses the ids again
    title text not null,
    config text not null,
    label_map text not null default '{}',
    filters text not null default '{}',  -- which annotations count, in exports and in training
    emails text not null default '{}',   -- of Label Studio's users, by id
    wiring text,                    -- what `connect` changed, and null if it has not
    blind_share real not null default 0.1,
    frozen integer not null default 0,
    gone integer not null default 0,
    synced_at text,                 -- by Label Studio's clock
    serving text,                   -- the version that annotators see
    latest text,                    -- the version being prepared: usually the same
    positions integer not null default 0  -- places in the queue given out so far
);
create table versions (
    name text primary key,
    project text not null,
    number integer not null,
    adapters text not null,         -- task name -> folder; a task not named uses its starter
    note text not null,
    created_at real not null,
    retired_at real,
    unique (project, number)
);
create table tasks (
    project text not null,
    id integer not null,
    stamp text,                     -- changes when the task does; null until it is synced
    identity text,
    wording text,                   -- a digest that duplicates share, as they do their split
    split text,
    problem text,                   -- why the task cannot be read
    touched integer not null default 0,  -- annotated or skipped by someone
    labels text,                    -- a digest of its annotations, and null if it has none
    labels_changed_at real,
    blind integer not null default 0,
    wanted integer not null default 0,
    reception text,                 -- how its suggestions were edited
    body text not null,             -- as Label Studio's API gives it; last, as it is long
    primary key (project, id)
);
create index tasks_by_state on tasks (project, touched, problem, id);
create index tasks_labelled on tasks (project, labels) where labels is not null;
create index tasks_by_split on tasks (project, split);
create index tasks_by_wording on tasks (project, wording, id);
create index tasks_wanted on tasks (project, wanted) where wanted > 0;
create table predictions (          -- what Label Studio holds
    project text not null,
    task integer not null,
    id integer not null,
    version text,
    in_use integer not null,        -- an annotation or a draft may have come from it
    primary key (project, task, id)
);
create index predictions_by_version on predictions (version, task);
create table suggestions (          -- what our models made
    project text not null,
    task integer not null,
    version text not null,
    document text,                  -- null if the models failed
    uncertainty real not null default 0,
    complete integer not null default 0,
    position integer,               -- its place in the queue, once chosen
    made_at real not null,
    sent_at real,
    primary key (version, task)
);
create table objections (
    project text not null,
    argument text not null,         -- a digest of all that the objection depends on
    objection text not null,        -- JSON, since the generator may have found none
    primary key (project, argument)
);
create table runs (
    id integer primary key,
    project text not null,
    started_at real,
    finished_at real,
    activity text not null default 'Waiting to start',
    progress real not null default 0
);
create table decisions (
    run integer not null,
    project text not null,
    task text not null,
    folder text,
    base_model text,
    documents text not null,        -- the ids of the Label Studio tasks that it learned from
    serving_score real,
    candidate_score real,
    promoted integer not null,
    reason text not null,
    primary key (run, task)
);
create table problems (
    project text not null,          -- empty for the backend as a whole
    source text not null,
    message text not null,
    at real not null,
    primary key (project, source)
);
create table paces (worker text primary key, seconds real not null);
"""

# The open tasks in a shuffled order, so that a random sample need not read them all.
FORMAT_2 = """
create index tasks_by_lot on tasks (project, touched, problem, id * 2654435761 % 4294967296);
create index tasks_labelled_by_split on tasks (project, split, labels) where labels is not null;
"""

# Near-copies share a split. The next sync sketches the tasks that are there, which keep theirs.
FORMAT_3 = """
create table sketches (
    project text not null,
    key integer not null,
    task integer not null,          -- the first that had this key
    primary key (project, key)
) without rowid;
update tasks set stamp = null;
"""

MIGRATIONS = [FORMAT_1, FORMAT_2, FORMAT_3]  # Append only: a released script never changes.
