foreach(name postgres postgres-1 sqlite sqlite-1 sqlite-2 statements)
    string(REPLACE - _ symbol ${name}_sql)
    embed(${symbol} queue/database/${name}.sql)
endforeach()
embed(fetch_url_py fetch-url.py)

find_package(LibXml2 REQUIRED)
find_package(PostgreSQL REQUIRED)

library(queue
    SOURCES queue/crew.c queue/endings.c queue/hunts.c queue/leases.c queue/lists.c queue/outgoing.c queue/queue.c
            queue/submissions.c queue/terms.c queue/tokens.c queue/database/database.c queue/database/sqlite.c
            storage/local.c storage/staging.c storage/storage.c storage/trees.c
    USES likeness stored SYSTEM sqlite_sql sqlite_1_sql sqlite_2_sql statements_sql sqlite3)
library(sites
    SOURCES site.c queue/database/postgres.c storage/bucket.c storage/s3.c transfer/backup.c transfer/transfer.c
    USES queue settings SYSTEM postgres_sql postgres_1_sql archive curl LibXml2::LibXml2 PostgreSQL::PostgreSQL)
library(orders SOURCES fields.c order.c USES pattern queue settings SYSTEM fetch_url_py)
library(service
    SOURCES api/batches.c api/cuckoo.c api/cuckoo_fields.c api/hunts.c api/results.c api/routes.c api/status.c
            api/submitting.c api/tasks.c
            folder/admission.c folder/inputs.c folder/outbox.c folder/watcher.c
            http/access.c http/body.c http/exchange.c http/gate.c http/listener.c http/packer.c http/server.c
            hunt/applied.c hunt/hunt.c hunt/hunter.c hunt/planning.c hunt/revision.c hunt/rule_files.c
            work/courier.c work/crew.c work/janitor.c work/job.c work/worker.c
            account.c log.c service.c settings.c supervisor.c
    USES orders pattern results sites well_known SYSTEM archive curl microhttpd)

share(openapi.yaml)
