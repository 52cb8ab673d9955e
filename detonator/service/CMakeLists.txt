embed_each(statements queue/database/*.sql)

find_package(PostgreSQL REQUIRED)

library(detonator.service.storage USES common.stored SYSTEM curl LibXml2::LibXml2)
library(detonator.service.queue.database USES common.stored SYSTEM ${statements} sqlite3 PostgreSQL::PostgreSQL)
library(detonator.service.queue USES detonator.service.queue.database detonator.service.storage reports.similarity)
library(detonator.service
    USES detonator.results detonator.service.queue detonator.settings reports.sites)
library(detonator.service.folder USES detonator.service)
library(detonator.service.http USES detonator.service SYSTEM archive curl microhttpd)
library(detonator.service.front USES detonator.service SYSTEM microhttpd)
helper_program(http SOURCES front/main.c USES detonator.service.front common.jail)
library(detonator.service.hunt USES detonator.service)
library(detonator.service.transfer USES detonator.service SYSTEM archive)
library(detonator.service.api USES detonator.service.http detonator.service.hunt detonator.live detonator.library)
library(detonator.service.api.sandbox USES detonator.service.api)
library(detonator.service.api.server USES detonator.service.api.sandbox)
library(detonator.service.work USES detonator.service.api.server detonator.service.folder)

share(openapi.yaml)
