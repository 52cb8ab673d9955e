/* Our cscript, wscript, mshta, hh and wmic. They run Wine's script engines, and fill the gaps around those.
 */
#pragma once

#include "introspection/windows/support/support.h"

#include <ole2.h>

/* One use of a member. For an assignment, the new value is the last argument. */
struct call {
    struct object *self;
    const VARIANT *arguments; /* the last comes first */
    int count;
    bool assigns;
    VARIANT *result;
};

struct member {
    const wchar_t *names; /* patterns; an empty one at the end makes it the default member */
    HRESULT (*run)(struct call *call);
};

/* An automation object. It lasts as long as the program. */
struct object {
    IDispatch dispatch;
    const wchar_t *name;
    const struct member *members; /* ends with a row of NULLs */
    IDispatch *inner;             /* Wine's, which has the other members; or NULL */
    void *state;
};

/* With no name, a member that it lacks is not reported, since it is only asked among others. */
IDispatch *object_make(const wchar_t *name, const struct member *members, IDispatch *inner, void *state);
IDispatch *object_of_words(struct words words);
/* Gets a property or calls a method of any object. */
HRESULT object_call(IDispatch *object, const wchar_t *name, VARIANT *arguments, int count, VARIANT *result);

/* Empty if it was not given. */
VARIANT call_value(const struct call *call, int index);
/* It is a BSTR, so it has its length. */
const wchar_t *call_text(const struct call *call, int index);
int call_number(const struct call *call, int index, int otherwise);
HRESULT give_text(struct call *call, const wchar_t *text);
HRESULT give_number(struct call *call, int number);
HRESULT give_flag(struct call *call, bool flag);
HRESULT give_object(struct call *call, IDispatch *object);
HRESULT give_self(struct call *call);
HRESULT do_nothing(struct call *call);

/* Makes CreateObject give our ADODB.Stream and WScript.Shell. */
void classes_register(void);
IDispatch *stream_make(void);
IDispatch *shell_make(void);
/* Over a handle. */
IDispatch *text_stream_make(HANDLE handle);

enum language {
    JSCRIPT,
    VBSCRIPT,
    LANGUAGES
};

/* The globals' members need no prefix. `name` is what the script calls the host's own object. */
void engines_prepare(const wchar_t *name, IDispatch *host, bool is_global);
/* With `value`, the text is an expression. With `recorded`, the agent is told of it. */
HRESULT engine_run(enum language language, const wchar_t *text, VARIANT *value, bool recorded);
/* Calls that function of whichever script has it. */
void engines_call(const wchar_t *function);
bool engines_have_failed(void);
/* The functions that Wine's engines lack. */
IDispatch *builtins_make(void);
HRESULT get_object(struct call *call);

const wchar_t *decode_script(const wchar_t *text);
/* Runs the script elements of an HTA, a WSF or a page. */
void markup_run(const wchar_t *text);
/* The value of an attribute of the tag that starts there, or "". */
const wchar_t *markup_attribute(const wchar_t *tag, const wchar_t *name);

/* Each returns its exit status. */
int script_host(struct words words);
int mshta(struct words words);
int help_viewer(struct words words);
int wmic(struct words words);
