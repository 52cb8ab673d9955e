/* Turns the events of the desktop's driver into a visit, or into what macros went for. */
#include <string.h>

#include "common/limits.h"
#include "common/run_folder.h"
#include "reports/documents/documents.h"
#include "reports/documents/sites.h"
#include "reports/static/pictures.h"
#include "reports/support/unwrap.h"

#define LAUNCHER (INT64_C(1) << 32) /* instances that the guest cannot number */
#define PROGRAM (LAUNCHER + 1)
#define USER_ID 1000
#define MOST_EVENTS 12000

bool desktop_translate(struct desktop_translator *translator, struct arena *arena, struct event *event,
                       struct event_sink sink)
{
    if (event->kind == KIND_DESKTOP && text_is(event->op, "open") && !translator->program) {
        struct event fork = event_make(KIND_FORK), exec = event_make(KIND_EXEC), user = event_make(KIND_USER);

        translator->program = exec.exe = exec.invoked = event->name;
        fork.flags = FLAG_SAMPLE;
        fork.instance = exec.replaced = LAUNCHER;
        exec.instance = PROGRAM;
        exec.time = event->time;
        exec.uid = user.id = USER_ID;
        exec.cwd = "/home/user";
        user.name = "user";
        list_add(arena, &exec.argv, path_name(event->name));
        list_add(arena, &exec.argv, event->value);
        sink.take(sink.context, &user);
        sink.take(sink.context, &fork);
        sink.take(sink.context, &exec);
    }
    if (event->kind >= KIND_DESKTOP && event->kind <= KIND_OBTAINED)
        event->instance = PROGRAM;
    return event->kind != KIND_EXEC || !text_is(event->exe, translator->program);
}

static const char *or_null(const char *text)
{
    return *text ? text : NULL;
}

static struct step *make_step(const struct act *act)
{
    const struct event *event = act->event;

    return NEW(act->arena, struct step, event->op, or_null(event->name), or_null(event->value),
               or_null(event->data), act->time);
}

static void take_request(const struct act *act, struct desktop *desktop)
{
    const struct event *event = act->event;
    size_t length = strcspn(event->name, " ");
    struct browser_request *request =
        NEW(act->arena, struct browser_request, arena_printf(act->arena, "%.*s", (int)length, event->name),
            event->name + length + (event->name[length] != '\0'), event->value, or_null(event->data),
            .time = act->time);
    struct navigation *last = list_at(desktop->redirects, list_count(desktop->redirects) - 1);

    list_add(act->arena, &desktop->requests,
             map_set(act->arena, &desktop->open_requests, event->value, request));
    if (last && !last->request && text_is(last->url, request->url))
        last->request = request;
}

static void take_form(const struct act *act, struct page *page)
{
    struct web_form *form = list_add(
        act->arena, &page->forms,
        NEW(act->arena, struct web_form, or_null(act->event->value), or_null(act->event->name), NULL, false));
    struct strings fields = {0};

    strings_split(&fields, act->event->data, "\n");
    for (size_t i = 0; i < fields.count; i++)
        form->has_password |= text_starts_with(
            list_add(act->arena, &form->fields, arena_text(act->arena, fields.items[i])), "password:");
    strings_free(&fields);
}

static void take_from_browser(const struct act *act, struct desktop *desktop)
{
    const struct event *event = act->event;
    struct page *page = list_at(desktop->pages, list_count(desktop->pages) - 1);
    struct browser_request *request = map_get(desktop->open_requests, event->value);

    if (text_is(event->op, "navigation")) {
        list_add(act->arena, &desktop->redirects,
                 NEW(act->arena, struct navigation, event->value, event->name, NULL));
    } else if (text_is(event->op, "request")) {
        take_request(act, desktop);
    } else if (text_is(event->op, "response") && request) {
        request->status = event->status ? CLAMP(event->status, 0, 999) : request->status;
        request->error = or_null(event->data);
    } else if (text_is(event->op, "page")) {
        list_add(act->arena, &desktop->pages,
                 NEW(act->arena, struct page, event->value, event->name, .text = event->data));
    } else if (text_is(event->op, "form") && page) {
        take_form(act, page);
    } else if (text_is(event->op, "clipboard")) {
        list_add(act->arena, &desktop->clipboard, make_step(act));
    } else if (text_fits_any(event->op, "typed pressed dialogue window")) {
        list_add(act->arena, &desktop->steps, make_step(act));
    }
}

static void take_from_office(const struct act *act, struct desktop *desktop)
{
    const struct event *event = act->event;

    if (text_is(event->op, "macro"))
        list_add(act->arena, &desktop->macros, event->name);
    else if (text_is(event->op, "call"))
        list_add(act->arena, &desktop->calls, make_step(act));
    else if (text_is(event->op, "goal"))
        list_include(act->arena,
                     text_is(event->name, "command") ? &desktop->commands
                     : text_is(event->name, "url")   ? &desktop->urls
                                                     : &desktop->files,
                     event->value, LIMIT_REPORT_ITEMS);
}

static void take_picture(const struct act *act, struct desktop *desktop)
{
    const struct evidence *evidence = act->model->evidence;
    struct page *page = list_at(desktop->pages, list_count(desktop->pages) - 1);
    struct cursor png;

    if (run_is_content_name(act->event->sha256) && evidence->fetch(RUN_SCREENS, act->event->sha256, &png)) {
        *(page ? &page->screenshot : &desktop->picture) = screenshot_recode(act->arena, png);
        evidence->release(png);
    }
}

void desktop_take_act(const struct act *act)
{
    const struct event *event = act->event;
    struct desktop *desktop = &act->model->desktop;

    if (event->kind < KIND_DESKTOP || event->kind > KIND_OBTAINED || ++desktop->events > MOST_EVENTS)
        return;
    if (event->kind == KIND_PICTURE) {
        take_picture(act, desktop);
    } else if (event->kind == KIND_OBTAINED) {
        list_add(act->arena, &desktop->obtained,
                 NEW(act->arena, struct obtained_file, event->op, event->name, or_null(event->value),
                     event->sha256, MAX(event->size, 0), false));
    } else if (text_is(event->op, "open") && !desktop->program) {
        desktop->program = event->name;
        desktop->target = event->value;
        desktop->version = event->data;
        desktop->is_office = strstr(event->name, "office");
        desktop->interacted = event->status;
    } else if (text_is(event->op, "done")) {
        desktop->is_done = true;
    } else if (text_is(event->op, "trouble")) {
        list_add(act->arena, &desktop->troubles, make_step(act));
    } else {
        (desktop->is_office ? take_from_office : take_from_browser)(act, desktop);
    }
}

struct search {
    struct arena *arena;
    const char *bait, *encoding;
};

static void look(void *context, struct cursor bytes, const char *encoding)
{
    struct search *search = context;

    if (!search->encoding && memmem(bytes.data, bytes.left, search->bait, strlen(search->bait)))
        search->encoding = arena_text(search->arena, encoding);
}

static void find_bait(struct model *model, const struct step *typed, size_t *budget)
{
    FOR_EACH (const struct browser_request, request, model->desktop.requests) {
        struct search search = {model->arena, typed->text, NULL};
        const char *sent = arena_printf(model->arena, "%s\n%s", request->url, request->body ?: "");
        const char *receiver = site_host_of_url(model->arena, request->url);
        bool is_new = request->time >= typed->time && *receiver;

        FOR_EACH (const struct sent_bait, other, model->desktop.bait_sent)
            is_new &= !text_is(other->receiver, receiver);
        if (is_new)
            unwrap(cursor_of_text(sent), budget, look, &search);
        if (search.encoding)
            list_add(model->arena, &model->desktop.bait_sent,
                     NEW(model->arena, struct sent_bait, receiver, request->url, typed->url ?: "",
                         or_null(search.encoding), request->time));
    }
}

/* An answer counts as ours unless the capture shows that it was not. */
static void mark_stand_ins(struct model *model)
{
    GHashTable *served = NULL;

    FOR_EACH (const struct http_request, request, model->network.http.rows)
        if (request->response && !map_has(model->contents.made_up, request->response->sha256 ?: ""))
            map_set(model->arena, &served, request->url, NULL);
    FOR_EACH (struct browser_request, request, model->desktop.requests)
        request->simulated = !text_fits(request->url, "file:*") && !map_has(served, request->url);
    FOR_EACH (struct obtained_file, file, model->desktop.obtained)
        file->simulated = map_has(model->contents.made_up, file->sha256);
}

void desktop_finish(struct model *model)
{
    size_t budget = LIMIT_UNWRAPPED_BYTES;

    FOR_EACH (const struct step, step, model->desktop.steps)
        if (text_is(step->what, "typed") && text_is(step->name, "password") && step->text)
            find_bait(model, step, &budget);
    if (model->desktop.program && text_is(model->record.net, "simulated"))
        mark_stand_ins(model);
    if (model->desktop.events > MOST_EVENTS)
        list_add(model->arena, &model->unchecked, "the page or the macro did more than is read");
}
