package manifest

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

func isLoggingXML(name string) bool {
	return hasAnyPrefix(name, "logback", "log4j2") && strings.HasSuffix(name, ".xml")
}

// loggingXML reads where the appenders of Logback and Log4j ship their logs, under
// the keys logging.appender.NAME.host and .port, and the properties that those refer to.
func (r *reader) loggingXML(text string) error {
	root, err := parseXML(text)
	r.Format = summary.Settings
	used := map[string]bool{}
	root.walk(func(n *node) bool {
		if strings.EqualFold(strings.ReplaceAll(n.key, "-", ""), "appenderref") {
			used[n.str("ref")] = true
		}
		return true
	})
	root.walk(func(n *node) bool {
		switch key := strings.ToLower(n.key); {
		case key == "springproperty":
			r.set(n.str("name"), "${"+n.str("source")+":"+n.str("defaultValue")+"}", n.span)
		case key == "property" || key == "variable":
			r.set(n.str("name"), cmp.Or(n.str("value"), n.text), n.span)
		case used[n.str("name")] && key != "logger":
			r.appender("logging.appender."+n.str("name"), n)
			return false
		}
		return true
	})
	return err
}

func (r *reader) appender(key string, appender *node) {
	appender.walk(func(n *node) bool {
		switch strings.ToLower(n.key) {
		case "encoder", "layout", "format", "labels", "customfields":
			return false
		case "destination", "url", "host", "remotehost", "grayloghost", "sysloghost", "smtphost":
			r.set(key+".host", n.text, n.span)
		case "port", "graylogport", "smtpport":
			r.set(key+".port", n.text, n.span)
		}
		return true
	})
}
