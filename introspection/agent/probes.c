#include "introspection/agent/probes.h"

#include <bpf/libbpf.h>
#include <glob.h>

#include "common/memory.h"
#include "common/text.h"
#include "introspection/agent/dash.h"

#define DASH "/bin/dash"
#define BASH "/bin/bash"
#define NODE "/usr/lib/x86_64-linux-gnu/libnode.so.115" /* Node 20, whose strings the hooks know */
#define NODE_EVAL                                                                                            \
    "_ZN2v88internal8Compiler19GetFunctionFromEvalENS0_6HandleINS0_6StringEEENS2_INS0_"                      \
    "18SharedFunctionInfoEEENS2_INS0_7ContextEEENS0_12LanguageModeENS0_16ParseRestrictionEiiiNS0_"           \
    "21ParsingWhileDebuggingE"
#define NODE_SCRIPT                                                                                          \
    "_ZN2v814ScriptCompiler20CompileUnboundScriptEPNS_7IsolateEPNS0_6SourceENS0_14CompileOptionsENS0_"       \
    "13NoCacheReasonE"

/* A place is a function's name, or else an offset in the file. */
static void attach(const struct monitor *monitor, const char *hook, const char *path, const char *function,
                   size_t offset, uint64_t cookie)
{
    LIBBPF_OPTS(bpf_uprobe_opts, options, .bpf_cookie = cookie, .func_name = function,
                .retprobe = text_ends_with(hook, "_compiled"));

    if (function || offset)
        bpf_program__attach_uprobe_opts(bpf_object__find_program_by_name(monitor->object, hook), -1, path,
                                        offset, &options);
}

static void attach_to_each(const struct monitor *monitor, const char *hook, const char *pattern,
                           const char *function)
{
    glob_t found = {0};

    glob(pattern, GLOB_BRACE, NULL, &found);
    for (size_t i = 0; i < found.gl_pathc; i++)
        attach(monitor, hook, found.gl_pathv[i], function, 0, 0);
    globfree(&found);
}

/* libbpf would say on the console that a file lacks a function, which is no fault. */
void probes_attach(struct monitor *monitor)
{
    static const char *const builtins[] = {BUILTINS};
    struct dash_functions dash = dash_find_functions(DASH);

    libbpf_set_print(NULL);
    attach(monitor, "probe_shell", DASH, NULL, dash.evaluate, 0);
    attach(monitor, "probe_shell", BASH, "evalstring", 0, 0);
    for (size_t i = 0; i < COUNT_OF(builtins); i++) {
        char *function = xasprintf("%s_builtin", builtins[i]);

        attach(monitor, "probe_dash_builtin", DASH, NULL, i < BUILTINS_OF_DASH ? dash.builtins[i] : 0, i);
        attach(monitor, "probe_bash_builtin", BASH, function, 0, i);
        free(function);
    }
    attach_to_each(monitor, "probe_perl", "/usr/{,local/}bin/perl", "Perl_lex_start");
    attach_to_each(monitor, "probe_python",
                   "/usr/{bin/python3.{?,??},{local/lib,lib,lib/x86_64-linux-gnu}/libpython3.*.so.1.0}",
                   "PySys_Audit");
    attach_to_each(monitor, "probe_php", "/usr/bin/php[0-9].[0-9]", "compile_string");
    attach_to_each(monitor, "probe_node_eval", NODE, NODE_EVAL);
    attach_to_each(monitor, "probe_node_script", NODE, NODE_SCRIPT);
    FOR_EACH_WORD (function, NODE_EVAL, NODE_SCRIPT)
        attach_to_each(monitor, "probe_node_compiled", NODE, function);
    monitor_guard_hooks(monitor);
}
