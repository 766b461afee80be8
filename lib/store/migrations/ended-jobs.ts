// Format 11: Warren begins to keep jobs. Earlier formats had none, so there is nothing to convert.
//
// `live_jobs` has the jobs whose Workflow still exists, and `ended_jobs` the others. `ended_job_rabbits` has a row for
// each rabbit of each ended job. It repeats the columns that a search filters and sorts by, so that a rabbit's jobs are
// found without reading the jobs themselves. Times are in milliseconds.
export const ENDED_JOBS = `
  CREATE TABLE live_jobs (key TEXT PRIMARY KEY, story TEXT NOT NULL);

  CREATE TABLE ended_jobs (
    job INTEGER PRIMARY KEY,
    ended_at INTEGER NOT NULL,
    ended_after INTEGER,
    workflow TEXT NOT NULL,
    job_id TEXT NOT NULL,
    job_number TEXT,
    user INTEGER,
    user_name TEXT COLLATE NOCASE,
    had_trouble INTEGER NOT NULL,
    rabbits TEXT NOT NULL,
    details TEXT NOT NULL
  );
  CREATE INDEX ended_jobs_time ON ended_jobs (ended_at);
  CREATE INDEX ended_jobs_user ON ended_jobs (user, ended_at);
  CREATE INDEX ended_jobs_trouble ON ended_jobs (ended_at, job, user) WHERE had_trouble;
  CREATE INDEX ended_jobs_user_name ON ended_jobs (user_name);
  CREATE INDEX ended_jobs_workflow ON ended_jobs (workflow);
  CREATE INDEX ended_jobs_id ON ended_jobs (job_id);
  CREATE INDEX ended_jobs_number ON ended_jobs (job_number);

  CREATE TABLE ended_job_rabbits (
    rabbit TEXT NOT NULL,
    ended_at INTEGER NOT NULL,
    job INTEGER NOT NULL,
    user INTEGER,
    had_trouble INTEGER NOT NULL,
    PRIMARY KEY (rabbit, ended_at, job)
  ) WITHOUT ROWID;
  CREATE TRIGGER ended_job_added AFTER INSERT ON ended_jobs BEGIN
    INSERT INTO ended_job_rabbits SELECT value, new.ended_at, new.job, new.user, new.had_trouble FROM json_each(new.rabbits);
  END;
  CREATE TRIGGER ended_job_dropped AFTER DELETE ON ended_jobs BEGIN
    DELETE FROM ended_job_rabbits
    WHERE rabbit IN (SELECT value FROM json_each(old.rabbits)) AND ended_at = old.ended_at AND job = old.job;
  END;
`;
