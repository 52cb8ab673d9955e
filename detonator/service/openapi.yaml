openapi: 3.1.0
info:
  title: Detonator
  version: "1"
  description: |
    A request's fields may be sent in the query, as a form, or as a JSON object. A field that the route does not know
    is refused. A later release may add routes, fields and members, and keeps these. Texts are valid UTF-8, with any
    other byte escaped as in report.json.
servers: [{url: /api/v1}]
security: [{token: []}, {session: []}]

paths:
  /health:
    get:
      summary: Whether the service can take work
      security: []
      responses:
        "200": &health {description: Its state, content: {application/json: {schema: {$ref: "#/components/schemas/Health"}}}}
        "503": *health
        default: &error {$ref: "#/components/responses/Error"}
  /alive:
    get:
      summary: Answers as long as the service runs, even without its database; for a liveness probe
      security: []
      responses: {"200": {description: It runs, content: {application/json: {schema: {type: object}}}}}
  /openapi.yaml:
    get:
      summary: This file
      security: []
      responses: {"200": {description: The file, content: {application/yaml: {}}}, default: *error}
  /status:
    get:
      summary: Counts of tasks, and the disk's state
      responses:
        "200": {description: The counts, content: {application/json: {schema: {$ref: "#/components/schemas/Status"}}}}
        default: *error
  /metrics:
    get:
      summary: The same for Prometheus; also at /metrics
      responses: {"200": {description: The text format, content: {text/plain: {}}}, default: *error}
  /session:
    get:
      summary: Who the caller is, and what the service allows
      responses: &session
        "200": {description: The caller, content: {application/json: {schema: {$ref: "#/components/schemas/Session"}}}}
        default: *error
    post: {summary: Trade a token for a browser's cookie, responses: *session}
    delete:
      summary: End the cookie's session
      responses: {"200": {description: It has ended, content: {application/json: {schema: {type: object}}}}, default: *error}
  /oidc:
    get:
      summary: Where a browser begins to sign in through the OpenID provider; `login` is null if there is none
      security: []
      responses:
        "200": {description: The address, content: {application/json: {schema: {required: [login]}}}}
        default: *error
  /oidc/login:
    get:
      summary: Lead a browser to the provider
      security: []
      responses: &led {"303": {description: See Location, content: {text/plain: {}}}, default: *error}
  /oidc/callback:
    get: {summary: "Take a browser back from the provider, and give it its cookie", security: [], responses: *led}

  /tasks:
    post:
      summary: Submit a file or a URL
      description: The answer comes once the task is on disk. With a bare body, the other fields go in the query.
      parameters:
        - &key
          name: Idempotency-Key
          in: header
          description: A second request with this key, from the same token, makes nothing and gives the first one's answer.
          schema: {type: string, maxLength: 255}
      requestBody:
        content:
          multipart/form-data: {schema: {$ref: "#/components/schemas/Submission"}}
          application/json: {schema: {$ref: "#/components/schemas/Submission"}}
          application/octet-stream: {}
      responses: &made
        "201": &task {description: The task, content: {application/json: {schema: {$ref: "#/components/schemas/Task"}}}}
        "200": *task
        default: *error
    get:
      summary: List tasks, newest first
      parameters:
        - &before {name: before, in: query, description: The last page's `next`, schema: {type: integer}}
        - &limit {name: limit, in: query, schema: {type: integer, default: 50, minimum: 1, maximum: 1000}}
        - &status {name: status, in: query, schema: {$ref: "#/components/schemas/TaskStatus"}}
        - &verdict {name: verdict, in: query, schema: {$ref: "#/components/schemas/Verdict"}}
        - &tag {name: tag, in: query, schema: {type: string}}
        - &batch {name: batch, in: query, schema: {type: integer}}
        - &since {name: since, in: query, description: A date, schema: {type: string}}
      responses: &tasks
        "200":
          description: A page
          content:
            application/json:
              schema:
                required: [tasks, next]
                properties:
                  tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
                  next: &next {type: [integer, "null"], description: "`before` for the next page"}
        default: *error
    delete:
      summary: Delete every task with a tag or of a batch, that fits the other filters
      parameters: &chosen [*tag, *batch, *status, *verdict, *since]
      responses: &counted
        "200":
          description: How many tasks it did that to
          content: {application/json: {schema: {required: [count], properties: {count: {type: integer}}}}}
        default: *error
  /tasks/cancel:
    post: {summary: Cancel every such task that has not ended, parameters: *chosen, responses: *counted}
  /tasks/rerun:
    post:
      summary: Run every such task again, as one batch
      description: Tasks that would be re-run alike are re-run once. Those that have expired are left out.
      parameters: [*tag, *batch, *status, *verdict, *since, *key]
      requestBody: &changes
        description: What differs from the earlier task
        content:
          application/json: {schema: {$ref: "#/components/schemas/Order"}}
          multipart/form-data: {schema: {$ref: "#/components/schemas/Order"}}
      responses: &batched
        "201": &whole {description: The batch, content: {application/json: {schema: {$ref: "#/components/schemas/Batch"}}}}
        "200": *whole
        default: *error
  /tasks/{id}:
    parameters: &numbered [&id {name: id, in: path, required: true, schema: {type: integer}}]
    get: {summary: "A task, with its history and the rules that matched", responses: {"200": *task, default: *error}}
    delete: {summary: "Delete a task, its run, and its sample unless another task has that", responses: *counted}
  /tasks/{id}/cancel:
    parameters: *numbered
    post: {summary: Cancel a task that has not ended, responses: {"200": *task, default: *error}}
  /tasks/{id}/rerun:
    parameters: *numbered
    post:
      summary: Make a new task from this one
      description: A form may also have the files `responses` and `enclosed`, which replace the task's own.
      parameters: [*key]
      requestBody: *changes
      responses: *made
  /tasks/{id}/comments:
    parameters: *numbered
    post:
      summary: Add a comment to a task's history
      requestBody:
        content:
          application/json: {schema: {required: [text], properties: {text: &words {type: string, maxLength: 4096}}}}
      responses: {"200": *task, default: *error}
  /tasks/{id}/overrule:
    parameters: *numbered
    post:
      summary: Give a reported task a verdict in place of the analysis's
      requestBody:
        content:
          application/json:
            schema:
              required: [verdict, reason]
              properties: {verdict: {$ref: "#/components/schemas/Verdict"}, reason: *words}
      responses: {"200": *task, default: *error}
    delete:
      summary: Give it the analysis's verdict again
      parameters: [{name: reason, in: query, schema: *words}]
      responses: {"200": *task, default: *error}
  /tasks/{id}/progress:
    parameters: *numbered
    get:
      summary: A task, and while it runs, its processes so far
      responses:
        "200": {description: The progress, content: {application/json: {schema: {$ref: "#/components/schemas/Progress"}}}}
        default: *error
  /tasks/{id}/report:
    parameters: *numbered
    get:
      summary: report.json
      responses:
        "200":
          description: As report.schema.json describes it
          content: {application/json: {schema: {required: [schema_version, sample, run, verdict]}}}
        default: *error
  /tasks/{id}/report.html:
    parameters: *numbered
    get: {summary: report.html, responses: {"200": {description: The page, content: {text/html: {}}}, default: *error}}
  /tasks/{id}/members/{member}/report:
    parameters: &of_member [*id, {name: member, in: path, required: true, schema: {type: integer}}]
    get:
      summary: The report of one member of an archive, by the number in its `folder`
      responses: {"200": {description: Its report.json, content: {application/json: {}}}, default: *error}
  /tasks/{id}/members/{member}/report.html:
    parameters: *of_member
    get: {summary: Its report.html, responses: {"200": {description: The page, content: {text/html: {}}}, default: *error}}
  /tasks/{id}/export/{format}:
    parameters: [*id, {name: format, in: path, required: true, schema: {enum: [stix, misp, csv, cuckoo, cape, navigator, sarif]}}]
    get:
      summary: The report for another tool
      responses: {"200": {description: The export, content: {application/json: {}, text/csv: {}}}, default: *error}
  /tasks/{id}/diff/{other}:
    parameters: [*id, {name: other, in: path, required: true, schema: {type: integer}}]
    get:
      summary: What one run did and the other did not
      responses:
        "200":
          description: As `detonator diff --json` gives it
          content:
            application/json: {schema: {required: [same, first, second, only_in_first, only_in_second, ended_differently]}}
        default: *error
  /tasks/{id}/evidence:
    parameters: *numbered
    get:
      summary: List the files of a run
      responses:
        "200":
          description: The files
          content:
            application/json:
              schema:
                required: [files]
                properties:
                  files:
                    type: array
                    items:
                      required: [path, size, zipped]
                      properties: {path: {type: string}, size: {type: integer}, zipped: {type: boolean}}
        default: *error
  /tasks/{id}/evidence.zip:
    parameters: *numbered
    get:
      summary: All the files of a run
      responses: &zip
        "200": {description: A zip with the password `infected`, content: {application/zip: {}}}
        default: *error
  /tasks/{id}/evidence/{path}:
    parameters: [*id, {name: path, in: path, required: true, description: May have slashes, schema: {type: string}}]
    get:
      summary: One file of a run
      responses:
        "200":
          description: The file, or if the list says `zipped`, a zip of it with the password `infected`
          content: {application/octet-stream: {}, application/zip: {}}
        default: *error
  /tasks/{id}/sample:
    parameters: *numbered
    get: {summary: The submitted file, responses: *zip}
  /search:
    get:
      summary: Find tasks by hash, indicator, rule, technique, name, tag, reference or likeness
      parameters:
        - {name: q, in: query, required: true, description: See docs/service.md, schema: {type: string}}
        - *before
        - *limit
        - *status
        - *verdict
        - *tag
        - *batch
        - *since
      responses: *tasks

  /batches:
    post:
      summary: Submit each file under each mode; all are accepted, or none
      parameters: [*key]
      requestBody:
        content:
          multipart/form-data:
            schema:
              $ref: "#/components/schemas/Order"
              required: [file]
              properties:
                file: &files {type: array, items: {contentMediaType: application/octet-stream}}
                net: {type: string, default: "air-gapped,simulated", description: "Modes, with commas or repeated"}
                repeat: {type: integer, default: 1, maximum: 100}
                name: {type: string}
      responses: *batched
    get:
      summary: List batches, newest first
      parameters: [*before, *limit]
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                required: [batches, next]
                properties: {batches: {type: array, items: {$ref: "#/components/schemas/Batch"}}, next: *next}
        default: *error
  /batches/{id}:
    parameters: *numbered
    get: {summary: "A batch, with its tasks", responses: {"200": *whole, default: *error}}
  /batches/{id}/matrix:
    parameters: *numbered
    get:
      summary: Compare a batch's runs
      responses:
        "200":
          description: As batch.json, with the `task` of each run
          content: {application/json: {schema: {required: [format, modes, repeat, samples]}}}
        default: *error

  /hunts:
    post:
      summary: Start trying rules on the stored runs
      description: A rule is a file, or the text of a field. With none, the hunt finds the runs that today's rules change.
      requestBody:
        content:
          multipart/form-data: &hunting
            schema:
              properties:
                sigma: &texts {type: [array, string], items: {type: string}}
                yara: *texts
                since: {type: string}
                tag: {type: string}
                apply: {type: boolean, default: false}
                withdraw: {<<: *texts, description: "Applied rules to take back, by id, name or title"}
          application/json: *hunting
      responses:
        "201": &hunt {description: The hunt, content: {application/json: {schema: {$ref: "#/components/schemas/Hunt"}}}}
        default: *error
    get:
      summary: List hunts, newest first
      parameters: [*before, *limit]
      responses:
        "200":
          description: A page
          content:
            application/json:
              schema:
                required: [hunts, next]
                properties: {hunts: {type: array, items: {$ref: "#/components/schemas/Hunt"}}, next: *next}
        default: *error
  /hunts/{id}:
    parameters: *numbered
    get:
      summary: A hunt, with a page of its matches
      parameters: [*before, *limit]
      responses: {"200": *hunt, default: *error}
  /hunts/{id}/cancel:
    parameters: *numbered
    post: {summary: Stop a hunt; what it has applied stays, responses: {"200": *hunt, default: *error}}
  /hunts/{id}/apply:
    parameters: *numbered
    post: {summary: Start a hunt that applies this one's rules under its filters, responses: {"201": *hunt, default: *error}}
  /hunts/{id}/rules:
    parameters: *numbered
    get:
      summary: The rule files of a hunt
      responses:
        "200":
          description: Their texts
          content:
            application/json:
              schema: {required: [files], properties: {files: {type: array, items: {required: [name, kind, text]}}}}
        default: *error
  /rules:
    get:
      summary: The rules that hunts have applied
      description: Each of `versions` is a hunt that applied the rule, newest first. `matches` counts tasks.
      responses:
        "200":
          description: The first 1,000
          content:
            application/json:
              schema:
                required: [rules]
                properties:
                  rules: {type: array, items: {required: [kind, rule, title, level, author, file, text, matches, versions]}}
        default: *error

  /guests:
    get:
      summary: The live guests of this computer
      responses:
        "200":
          description: Oldest first
          content:
            application/json:
              schema: {required: [guests], properties: {guests: {type: array, items: &guestSchema {$ref: "#/components/schemas/Guest"}}}}
        default: *error
    post:
      summary: Start a live guest
      description: It takes a task's file or url and its options, `pause-at` and `lifetime`. It needs no file.
      responses:
        "201": &guest {description: The guest, content: {application/json: {schema: *guestSchema}}}
        default: *error
  /guests/{guest}:
    parameters: &guestId [{name: guest, in: path, required: true, schema: {type: string}}]
    get: {summary: One live guest, responses: &guestReplies {"200": *guest, default: *error}}
    delete: {summary: Stop it and remove its evidence and checkpoints, responses: *guestReplies}
  /guests/{guest}/pause:
    parameters: *guestId
    post: {summary: Stop it and its clocks, responses: *guestReplies}
  /guests/{guest}/resume:
    parameters: *guestId
    post: {summary: Let it go on, responses: *guestReplies}
  /guests/{guest}/wait:
    parameters: *guestId
    post: {summary: Answer once the sample has settled or `guest-time` has passed, responses: *guestReplies}
  /guests/{guest}/stop:
    parameters: *guestId
    post: {summary: End it; its final report and its checkpoints stay until it is deleted, responses: *guestReplies}
  /guests/{guest}/checkpoint:
    parameters: *guestId
    post: {summary: Save this moment under `name`, responses: *guestReplies}
  /guests/{guest}/restore:
    parameters: *guestId
    post: {summary: Go back to the checkpoint `name`; it takes the fields of a fork, responses: *guestReplies}
  /guests/{guest}/fork:
    parameters: *guestId
    post:
      summary: Start another guest from this moment, or from the checkpoint `name`
      description: It takes net, timeout, guest-time, real-time, trigger, interact, clock and lifetime.
      responses: {"201": *guest, default: *error}
  /guests/{guest}/exec:
    parameters: *guestId
    post:
      summary: Run the command in the list `args`
      description: It also takes input, user, env, as-sample, and a timeout, which is 60 s by default.
      responses:
        "200":
          description: The first 16 MiB of each stream, escaped as in a report
          content: {application/json: {schema: {required: [exit_code, stdout, stderr]}}}
        default: *error
  /guests/{guest}/put:
    parameters: *guestId
    post: {summary: Copy the uploaded file to `path` in the guest, responses: *guestReplies}
  /guests/{guest}/get:
    parameters: *guestId
    post:
      summary: Copy the file `path` out of the guest
      responses: &guestZip
        "200": {description: A zip with the password "infected", content: {application/zip: {}}}
        default: *error
  /guests/{guest}/report:
    parameters: *guestId
    get:
      summary: Its report.json so far
      responses: {"200": {description: The report, content: {application/json: {}}}, default: *error}
  /guests/{guest}/report.html:
    parameters: *guestId
    get:
      summary: Its page so far
      responses: {"200": {description: The page, content: {text/html: {}}}, default: *error}
  /guests/{guest}/evidence.zip:
    parameters: *guestId
    get: {summary: Its run's folder so far, responses: *guestZip}
  /guests/{guest}/terminal:
    parameters: *guestId
    get:
      summary: What the shared shell has printed since `from`; it waits up to 15 s for something
      parameters: [{name: from, in: query, schema: {type: integer, default: 0}}]
      responses:
        "200":
          description: The output in Base64, and the next request's `from`
          content: {application/json: {schema: {required: [output, next]}}}
        default: *error
    post:
      summary: Type `input` into it, and set its `rows` and `columns`; this starts the shell if need be
      responses: &guestDone {"200": {description: It was taken, content: {application/json: {}}}, default: *error}
  /guests/{guest}/screen:
    parameters: *guestId
    get:
      summary: The display of a guest that has one
      responses:
        "200": {description: "An XWD file, as the guest wrote it", content: {application/octet-stream: {}}}
        default: *error
    post:
      summary: Use its mouse and keyboard
      description: Each `event` is "move X Y", "button-down N", "button-up N", "key-down CODE" or "key-up CODE", with X11's key codes.
      responses: *guestDone

components:
  securitySchemes:
    token: {type: http, scheme: bearer}
    session: {type: apiKey, in: cookie, name: detonator_session}
  responses:
    Error:
      description: |
        400 a bad field; 401 no valid token; 403 a read-only token or a foreign page; 404; 409 the task's state does not
        allow it; 410 it has expired; 413 too large; 503 the service is stopping; 507 the disk is nearly full.
      content: {application/json: {schema: {required: [error], properties: {error: {type: string}}}}}
  schemas:
    TaskStatus: {enum: [pending, running, reported, failed, refused, cancelled]}
    Verdict: {enum: [clean, inconclusive, suspicious, malicious, null]}
    Guest:
      required: [id, name, net, engine, image, state, started, expires, stopped, checkpoints, has_screen]
      properties:
        state: {enum: [running, settled, paused, busy, stopped]}
        stopped: {type: [string, "null"], description: Why}
        revision: {type: [integer, "null"], description: It changes when the report would}
        checkpoints: {type: array, items: {type: string}}
    Order:
      description: The options are those of `detonator run`. One that is left out has the service's setting.
      properties:
        net: &text {type: string}
        timeout: &seconds {type: [number, string]}
        guest-time: *seconds
        real-time: {type: [boolean, string]}
        command: {type: string}
        interact: {type: [boolean, string]}
        trigger: *text
        profile: *text
        cpus: &count {type: [integer, string]}
        memory: *text
        seed: *count
        engine: *text
        image: *text
        export: *text
        user: *text
        clock: *text
        env: *texts
        password: *texts
        entry: *texts
        args: *texts
        priority: {type: integer, default: 1, description: Higher runs first}
        tag: *texts
        reference: *text
    Submission:
      $ref: "#/components/schemas/Order"
      properties:
        file: &file {contentMediaType: application/octet-stream}
        with: *files
        stdin: *file
        responses: {<<: *file, description: Chosen answers of the simulated internet}
        enclosed: {type: array, items: *file, description: The files that `responses` names}
        name: {type: string, description: In place of the file's own}
        url: {type: string, description: In place of a file; it is fetched inside the guest}
    Task:
      additionalProperties: false
      required: [id, status, name, sha256, size, url, type, net, options, files, tags, priority, reference, submitter,
                 parent, batch, created, started, ended, attempts, waiting_for, stage, reason, verdict, score, outcome,
                 summary, tlsh, expired]
      properties:
        id: &number {type: integer}
        status: {$ref: "#/components/schemas/TaskStatus"}
        name: *text
        sha256: &maybe {type: [string, "null"]}
        size: *number
        url: *maybe
        type: *maybe
        net: *text
        options: {type: object, description: "The others that were chosen, as texts"}
        files: {type: array, items: {required: [role, name, sha256, size]}}
        tags: &list {type: array, items: *text}
        priority: *number
        reference: *maybe
        submitter: *text
        parent: {type: [integer, "null"], description: The task that this one re-runs}
        batch: &perhaps {type: [integer, "null"]}
        created: *text
        started: *maybe
        ended: *maybe
        attempts: *number
        waiting_for: {type: [string, "null"], description: Set while it is pending}
        stage: {type: [string, "null"], description: Set while it is running}
        reason: {type: [string, "null"], description: "Why it, or its last attempt, gave no report"}
        verdict: {$ref: "#/components/schemas/Verdict"}
        score: *perhaps
        outcome: *maybe
        summary: *maybe
        tlsh: *maybe
        expired: {type: boolean, description: Retention has removed its sample and its run}
        ruling:
          type: [object, "null"]
          description: Set while an analyst has overruled the analysis; `verdict` and `score` are then the analyst's
          required: [verdict, score, reason, by, time, before]
        rules: &rules {type: array, items: {required: [rule, title, level]}}
        retry: &retry
          type: [object, "null"]
          description: "`retry` runs this inconclusive task again with one option changed; `retry_of` points back"
          required: [task, option, value, status, verdict, score]
        retry_of: *retry
        history:
          type: array
          items:
            required: [time, event, by, detail]
            properties:
              event: {enum: [submitted, started, interrupted, attempt_failed, reported, failed, refused, cancelled,
                             revised, expired, retried, retry, commented, overruled, restored, reused]}
        matched: {type: array, description: "In a search: the kinds of term that led to it"}
        distance: {type: [integer, "null"], description: "In a search for similar samples: the TLSH distance"}
        same_behaviour: &flag {type: boolean}
    Progress:
      required: [task, processes, more]
      properties:
        task: {$ref: "#/components/schemas/Task"}
        processes: {type: array, items: {required: [id, parent, pid, command, t, running]}}
        more: {type: boolean, description: There are more than it lists}
    Batch:
      additionalProperties: false
      required: [id, name, submitter, created, total, ended]
      properties:
        id: *number
        name: *text
        submitter: *text
        created: *text
        total: *number
        ended: *number
        tasks: {type: array, items: {$ref: "#/components/schemas/Task"}}
    Hunt:
      additionalProperties: false
      required: [id, status, reason, submitter, created, since, tag, apply, rules, total, searched, expired, unreadable,
                 matched, changed, warnings]
      properties:
        id: *number
        status: {enum: [pending, running, done, failed, cancelled]}
        reason: *maybe
        submitter: *text
        created: *text
        since: *maybe
        tag: *maybe
        apply: *flag
        withdraw: *list
        tried: &named {type: array, items: {required: [kind, rule, title]}, description: Its own rules}
        added: {<<: *named, description: Those of them that were not in force yet}
        removed: {<<: *named, description: The applied rules that it replaces or withdraws}
        rules: *number
        total: *number
        searched: *number
        expired: *number
        unreadable: *number
        matched: *number
        changed: *number
        warnings: *list
        next: *next
        matches:
          type: array
          items: {required: [task, name, sha256, net, rules, before, after, changed], properties: {rules: *rules}}
    Health:
      required: [status, accepting, problems]
      properties: {status: {enum: [ok, degraded]}, accepting: *flag, problems: *list}
    Status:
      $ref: "#/components/schemas/Health"
      required: [tasks, verdicts, ended, workers, stored_bytes, free_bytes, webhooks_owed, run_seconds,
                 longest_wait_seconds, queue_depth, hosts]
      properties:
        workers: {type: integer, description: How many tasks can run at once}
        queue_depth: {type: integer, description: Tasks that are waiting or running}
        queue_depth_by_image: {type: object, description: "The same by image, of the first 20,000; `auto` is not known yet"}
        hosts:
          type: array
          description: The computers that work on a shared queue; empty with SQLite
          items: {required: [name, slots, running, offers, version, seen, up], properties: {offers: *list, up: *flag}}
    Session:
      required: [name, read_only, role, signed_in, version, net, allow_full, max_upload]
