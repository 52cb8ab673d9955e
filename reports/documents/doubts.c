/* Why a document or a page cannot be called clean. */
#include "common/parsing/pattern.h"
#include "reports/documents/documents.h"
#include "reports/judgement/inside.h"

#define MOST_DOUBTS 12
#define BUILD_IT "`detonator image build desktop` builds it."
/* With none of these, a macro can only change its own document. */
#define REACHING_WORDS                                                                                       \
    "(?i)\\b(Shell|CreateObject|GetObject|Declare|CallByName|createUno\\w+|GetProcessServiceManager|"        \
    "StarDesktop|"                                                                                           \
    "GetDefaultContext|\\w*Libraries|ExecuteExcel4Macro|Run|Open|OpenText|OpenXML|Kill|FileCopy|Name(?=.* "  \
    "As )|Save\\w+|"                                                                                         \
    "store\\w+URL|Export\\w*|VBProject|VBE|OnTime|Evaluate|Follow\\w*|DDE\\w+|New(?! "                       \
    "Collection)|SendKeys|MacScript|"                                                                        \
    "AppleScriptTask|QueryTables|Connections|AddOLE\\w+|OLEObjects|OLEFormat|DoVerb|Verb|Organizer\\w+|"     \
    "PrivateProfileString|"                                                                                  \
    "AddIns|"                                                                                                \
    "RegisterXLL|WebService|Add(?:Picture|Text)\\w*|Insert(?:File)|Fields|WordBasic|NormalTemplate|Send\\w+" \
    ")\\b"
/* Acrobat's own functions, which format a field or add some up. */
#define FORMATTING_ONLY "^(?:\\s*AF[A-Z]\\w+\\((?:[^()]|\\bnew Array ?\\([^()]*\\))*\\);?)+\\s*$"
#define CAPTCHAS                                                                                             \
    "*://challenges.cloudflare.com/* */recaptcha/* *hcaptcha.com/* */cdn-cgi/challenge-platform/*"

#define DOUBT(model, ...)                                                                                    \
    list_include((model)->arena, &(model)->verdict.caveats, arena_printf((model)->arena, __VA_ARGS__),       \
                 MOST_DOUBTS)

/* A text that is cut to a length for a sentence. */
static const char *clipped(const struct model *model, const char *text)
{
    size_t length = text ? text_prefix_length(text, 150) : 0;

    return text ? arena_printf(model->arena, "%.*s%s", (int)length, text, text[length] ? "..." : "") : "";
}

static bool was_opened(const struct model *model, const struct document *document)
{
    if (text_is(model->record.entry.sha256, document->sha256))
        return model->desktop.program;
    for (size_t i = 0; i < list_count(model->record.members); i++) {
        json_object *findings = documents_findings_of(model, (int64_t)i + 1);

        if (text_is(((const struct submitted *)list_at(model->record.members, i))->sha256,
                    document->sha256) &&
            (json_member(findings, "browser") || json_member(findings, "office")))
            return true;
    }
    return false;
}

static const char *advice_on_links(const struct model *model)
{
    if (text_is(model->record.unfollowed, "image"))
        return "That needs the image \"desktop\"; " BUILD_IT;
    if (!text_is(model->record.unfollowed, "network"))
        return "Submit one by itself to open it.";
    if (text_is(model->record.net, "full"))
        return "Following a link tells its owner, so it takes --interact.";
    return text_is(model->record.net, "simulated") ? "On the simulated internet a link leads only to our "
                                                     "stand-in. Re-run with --net full --interact."
                                                   : "Re-run with --net full --interact.";
}

/* What a page asks for by itself has been seen once it was opened. */
static void doubt_links(struct model *model, const struct document *document, bool is_opened)
{
    const struct hyperlink *first = NULL;
    size_t count = 0;

    FOR_EACH (const struct hyperlink, link, document->links) {
        if (link->remote && !link->followed &&
            (!is_opened || text_fits_any(link->how, "link text qr template external"))) {
            first = first ?: link;
            count++;
        }
    }
    if (first)
        DOUBT(model, "%s has %s not followed: %s%s. %s", clipped(model, document->name),
              count > 1 ? "links that were" : "a link that was", clipped(model, first->url),
              count > 1 ? arena_printf(model->arena, " and %zu more", count - 1) : "",
              advice_on_links(model));
}

static void doubt_part(struct model *model, const struct document *document, const struct active_part *part)
{
    static const char *const reasons[][2] = {
        {"xlm", "Excel 4 macros, which only Microsoft Excel runs"},
        {"dde", "a DDE link, which only Microsoft Office follows"},
        {"formula", "a formula that reaches outside, which only Microsoft Excel works out"},
        {"launch", "an action that starts a program, which was not carried out"}};
    const char *name = clipped(model, document->name);
    struct cursor word;

    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (text_is(part->kind, reasons[i][0]))
            DOUBT(model, "%s has %s.", name, reasons[i][1]);
    if (text_is(part->kind, "object"))
        DOUBT(model, "%s has an object that only its own program opens: %s.", name,
              clipped(model, part->name));
    else if (text_is(part->kind, "javascript") && !text_is(document->opens_in, "browser") &&
             !pattern_is_in(FORMATTING_ONLY, cursor_of_text(part->text), NULL))
        DOUBT(model, "%s has JavaScript, which was read but not run.", name);
    else if (text_is(part->kind, "macro") && pattern_is_in(REACHING_WORDS, cursor_of_text(part->text), &word))
        DOUBT(model,
              "The macros of %s reach outside the document, with %.*s, and may do more in Microsoft Office.",
              name, (int)word.left, word.data);
}

static void doubt_document(struct model *model, const struct document *document)
{
    bool is_opened = was_opened(model, document);

    if (document->opens_in && !is_opened && !text_is(document->format, "mail"))
        DOUBT(model, "%s has %s, and was not opened.%s", clipped(model, document->name),
              text_is(document->opens_in, "office") ? "macros" : "scripts or forms",
              model->record.lacks_desktop ? " That needs the image \"desktop\"; " BUILD_IT : "");
    FOR_EACH (const char, clause, document->unread)
        DOUBT(model, "Not all of %s was read: %s.", clipped(model, document->name), clause);
    FOR_EACH (const struct active_part, part, document->active)
        doubt_part(model, document, part);
    doubt_links(model, document, is_opened);
}

static void doubt_trouble(struct model *model, const struct step *trouble)
{
    static const char *const sentences[][2] = {
        {"macro", "LibreOffice could not run the macro {{url}} as Microsoft Office would: {{text}}."},
        {"document", "LibreOffice could not open the document, so its macros were not run."},
        {"presentation", "LibreOffice does not run PowerPoint's macros."},
        {"handler", "The page asked for {{url}}, which another program would open."},
        {"large", "The file {{text}} is too large to be taken from the guest."},
        {"download", "The download of {{text}} did not finish."},
        {"steps", "The page kept moving on, and the user gave up."},
        {"untouched",
         "Nothing on the page was pressed or filled in, since that tells its owner. --interact does it."},
        {"flood", "It did more than is recorded."},
        {"*", "The desktop did not finish: {{text}}."}};
    size_t i = 0;

    while (!text_fits(trouble->name ?: "", sentences[i][0]))
        i++;

    GString *sentence = g_string_new(sentences[i][1]);

    g_string_replace(sentence, "{{url}}", clipped(model, trouble->url), 1);
    g_string_replace(sentence, "{{text}}", clipped(model, trouble->text), 1);
    DOUBT(model, "%s", sentence->str);
    g_string_free(sentence, true);
}

static void doubt_requests(struct model *model, const struct desktop *desktop)
{
    bool has_told = false;

    FOR_EACH (const struct browser_request, request, desktop->requests) {
        bool matters = text_fits_any(request->type, "document script xhr fetch websocket");
        bool is_own_page = request == list_at(desktop->requests, 0);

        if (has_told || !matters ||
            (text_fits(request->url, "file:///*") && !is_own_page && !text_is(request->type, "script")))
            continue;
        has_told = true;
        if (request->error || request->status >= 400)
            DOUBT(model, "The browser could not load %s (%s).%s", clipped(model, request->url),
                  request->error ?: arena_printf(model->arena, "status %ld", request->status),
                  text_is(model->record.net, "air-gapped") ? " Re-run with --net full." : "");
        else if (request->simulated)
            DOUBT(model,
                  "The real URL was not fetched: %s led to our stand-in. Re-run with --net full, or serve it "
                  "with --responses.",
                  clipped(model, request->url));
        else if (text_fits_any(request->url, CAPTCHAS))
            DOUBT(model, "The page has a CAPTCHA, and what lies behind it was not seen.");
        else
            has_told = false;
    }
}

static void doubt_visit(struct model *model, const struct desktop *desktop)
{
    bool has_password = false;

    doubt_requests(model, desktop);
    FOR_EACH (const struct page, page, desktop->pages)
        FOR_EACH (const struct web_form, form, page->forms)
            has_password |= form->has_password;
    if (has_password && desktop->interacted && !desktop->bait_sent)
        DOUBT(model, "The page asks for a password, and was not seen to send it anywhere.");
    if (!desktop->pages && !desktop->obtained && !model->verdict.caveats)
        DOUBT(model, "The browser showed no page.");
}

void documents_list_doubts(struct model *model)
{
    const struct desktop *desktop = &model->desktop;

    if (desktop->program && !desktop->is_office)
        doubt_visit(model, desktop);
    FOR_EACH (const struct step, trouble, desktop->troubles)
        doubt_trouble(model, trouble);
    FOR_EACH (const struct obtained_file, file, desktop->obtained)
        if (!file->size)
            DOUBT(model, "It gave more files than are taken from the guest.");
    if (model->record.is_for_desktop && model->record.had_guest && !desktop->is_done && !desktop->troubles)
        DOUBT(model, "The desktop did not finish with it.");
    if (desktop->program && list_count(model->tree.listed) > 1)
        DOUBT(model, "Another program started while it was open: %s.",
              clipped(model, ((const struct process *)list_at(model->tree.listed, 1))->program.exe));
    FOR_EACH (const struct document, document, model->documents)
        doubt_document(model, document);
}
