package catalog

import (
	"strings"

	"github.com/plumbgate/plumbgate/engine/spell"
)

// The loggers that the engine knows. Names here are folded: in lower case, with
// no separators, so that LogInformation and log_information are one name.

// IsLoggerName reports whether a variable, type or package is a logger. It is asked of the whole name and
// of its last word, so auditLogger is one and catalog is not.
func IsLoggerName(name string) bool {
	switch name {
	case "log", "logger", "logging", "lgr", "logr", "slog", "klog", "glog", "zlog", "zerolog", "zap", "logrus", "sugar", "hclog",
		"logx", "hlog", "mlog", "ctxlog", "applog", "golog", "ctxzap", "otelzap", "zapcore", "syslog", "structlog", "loguru", "logfire", "pino", "winston", "bunyan", "consola", "loglevel", "log4js", "signale",
		"console", "timber", "tracing", "serilog", "nlog", "spdlog", "loggeradapter", "loggerinterface", "loggerservice", "logservice",
		"loggingservice", "logentry", "loggerfactory", "logmanager":
		return true
	}
	return false
}

// AddsToLogContext reports whether a method puts values where loggers read them
// for every line that they write.
func AddsToLogContext(owner, method string) bool {
	switch owner {
	case "mdc", "ndc", "threadcontext", "closeablethreadcontext", "logcontext":
		return strings.HasPrefix(method, "put") || strings.HasPrefix(method, "push")
	case "sentry", "sentrysdk":
		return spell.Among(" setcontext setextra setextras settag settags addbreadcrumb capturemessage ", method)
	}
	return false
}

// IsLoggerFactory reports whether a function returns a logger although neither
// it nor its package has a logger's name.
func IsLoggerFactory(name string) bool {
	return name == "forenclosingclass" || name == "loggerfrom" || name == "loggerfromcontext"
}

// MakesLogFunction reports whether a library's function, as the linker names it,
// returns a function that logs its arguments.
func MakesLogFunction(name []string) bool {
	dotted := "." + strings.Join(name, ".")
	return dotted == ".debug" || strings.HasSuffix(dotted, "util.debuglog") || strings.Contains(dotted, ".LoggerMessage.Define")
}

// A LogMethod is what a method of a logger does with its arguments.
type LogMethod uint8

// The kinds of method.
const (
	NotLogging LogMethod = iota
	// Writes takes a message, then values.
	Writes
	// Binds takes keys and values, which later lines carry.
	Binds
)

// LogMethodNamed classifies a method that is called on a logger.
func LogMethodNamed(name string) LogMethod {
	switch name {
	case "with", "withfield", "withfields", "withvalues", "witherror", "withcontext", "withlazy", "sharecontext", "bind", "child", "contextualize",
		"bindcontextvars", "boundcontextvars", "appendkeys", "addcontext", "assign", "setbindings", "tagged",
		"pushtags", "forcontext", "withproperty", "addkeyvalue", "loggeradapter", "withloggingcontext",
		"groupvalue", "addstring", "addreflected":
		return Binds
	case "beginscope", "dir", "table", "group", "write", "output", "d", "i", "w", "e", "v", "wtf", "http", "success",
		"logattrs", "logp", "msg", "assert":
		return Writes
	}
	for _, affix := range [...][2]string{{"", ""}, {"", "f"}, {"", "w"}, {"", "s"}, {"", "v"}, {"", "ln"}, {"", "context"}, {"", "ctx"},
		{"", "format"}, {"log", ""}, {"at", ""}, {"a", ""}} {
		if rest, ok := strings.CutPrefix(name, affix[0]); ok && strings.HasSuffix(rest, affix[1]) && isLevel(rest[:len(rest)-len(affix[1])]) {
			return Writes
		}
	}
	return NotLogging
}

func isLevel(name string) bool {
	switch name {
	case "log", "print", "trace", "verbose", "silly", "debug", "fine", "finer", "finest", "info", "information", "notice", "warn", "warning",
		"err", "error", "exception", "severe", "crit", "critical", "alert", "emerg", "emergency", "fatal", "panic", "dpanic":
		return true
	}
	return false
}

// OnlyLoggersHave reports whether a method's name shows its receiver to be a
// logger, whatever that is called. Info and Error do not: toasts have them too.
func OnlyLoggersHave(name string) bool {
	switch name {
	case "debug", "debugf", "debugw", "debugcontext", "infof", "infow", "infoln", "infocontext", "warnf", "warnw", "warningf", "warncontext",
		"errorw", "errorcontext", "logattrs", "atinfo", "atdebug", "atwarn", "atwarning", "aterror":
		return true
	}
	level, ok := strings.CutPrefix(name, "log")
	return ok && isLevel(level)
}

// IsLogMacro reports whether a macro logs, as those of Rust's log and tracing do.
func IsLogMacro(name string) bool {
	switch strings.TrimSuffix(name, "span") {
	case "trace", "debug", "info", "warn", "error", "log", "event":
		return true
	}
	return name == "span"
}

// LogsParameters reports whether an annotation logs the parameters of its function.
func LogsParameters(language, annotation string) bool {
	return language == "Rust" && annotation == "instrument" || language == "C#" && annotation == "LoggerMessage"
}

// IsPrint reports whether a callee, dotted and as written, writes to the
// process's output, which a deployed service sends to its logs.
func IsPrint(language, callee string) bool {
	switch language + " " + callee {
	case "Python pprint", "Python pprint.pprint", "Python warnings.warn", "Python bind_contextvars",
		"Go fmt.Print", "Go fmt.Printf", "Go fmt.Println", "Go spew.Dump",
		"Ruby p", "Ruby pp", "Ruby warn", "Ruby Kernel.puts",
		"Rust eprint", "Rust eprintln", "Rust dbg",
		"PHP error_log", "PHP trigger_error", "PHP info", "PHP logger", "PHP Yii.info", "PHP Yii.warning", "PHP Yii.error", "Ruby logger.add", "Ruby Rails.logger.add",
		"C++ LOG", "C++ DLOG", "C++ VLOG", "C++ std.cout", "C++ std.cerr", "C++ std.clog", "C++ cout", "C++ cerr",
		"Kotlin withLoggingContext":
		return true
	}
	switch strings.TrimPrefix(strings.TrimPrefix(callee, "System."), "Diagnostics.") {
	case "print", "println", "puts", "syslog", "NSLog", "Console.Write", "Console.WriteLine", "Debug.Write", "Debug.WriteLine", "Debug.Print",
		"Trace.Write", "Trace.WriteLine", "Trace.TraceInformation", "Trace.TraceWarning", "Trace.TraceError":
		return language != "PHP" || callee == "syslog" // PHP prints to the response
	case "printf":
		return language != "PHP"
	}
	dot := strings.LastIndexByte(callee, '.')
	return dot > 0 && (IsProcessOutput(callee[:dot]) || isConsole(callee[:dot], callee[dot+1:]))
}

// isConsole reports a method by which a framework's command prints.
func isConsole(owner, method string) bool {
	switch owner {
	case "Illuminate.Console.Command":
		return spell.Among(" info line comment question warn error alert table ", method)
	case "Symfony.Component.Console.Output.OutputInterface", "Symfony.Component.Console.Style.SymfonyStyle":
		return spell.Among(" write writeln text comment note info success warning caution error ", method)
	case "click", "typer":
		return method == "echo" || method == "secho"
	case "Thor":
		return method == "say"
	}
	isCobra := strings.HasSuffix(owner, "cobra.Command") && strings.HasPrefix(method, "Print")
	return isCobra || method == "write" && (strings.HasSuffix(owner, "BaseCommand.stdout") || strings.HasSuffix(owner, "BaseCommand.stderr"))
}

// IsStreamPrint reports whether a callee writes to the stream that is its first argument.
func IsStreamPrint(callee string) bool {
	switch callee {
	case "fmt.Fprint", "fmt.Fprintf", "fmt.Fprintln", "io.WriteString", "fprintf", "fwrite", "fputs":
		return true
	}
	return false
}

// IsProcessOutput reports whether a dotted name is standard output or error.
func IsProcessOutput(name string) bool {
	switch strings.TrimPrefix(strings.ToLower(name), "$") {
	case "stdout", "stderr", "sys.stdout", "sys.stderr", "os.stdout", "os.stderr", "process.stdout", "process.stderr",
		"system.out", "system.err", "console.out", "console.error":
		return true
	}
	return false
}
