package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

var sensitiveLog = &Rule{
	ID:       "AR-CTRL-SENSITIVE-LOG-001",
	Severity: fact.Error,
	Title:    "logs a field that a control forbids in logs",
	Doc: "The fields are the `forbidden_in_logs` of every control on the node, its containers and the architecture's root. " +
		"For `tax_id` the rule sees `taxId`, `TaxID`, `getTaxId()`, `customer_tax_id` and `row[\"tax_id\"]`, " +
		"in any interpolation, through variables, helpers and exceptions, as the key of a structured field, and inside an object that prints it. " +
		"It knows the usual loggers, context binders and print functions of each language, and the project's functions that log their argument; `log_call_patterns` adds more.\n\n" +
		"It does not see a comment, prose in a message, a flag such as `tax_id_present` or `has_tax_id`, a comparison or length of the field, " +
		"or a value that passes through one of the control's `masking_functions`. A raw body from which the same function reads the field only asks for review.",
	Fix: "Remove the field from the log call, or log an identifier that is not sensitive.",
	Run: func(p *Pass) {
		for _, logged := range p.Side.Logged {
			node := cmp.Or(logged.Node, p.nodeOf(logged.Site, logged.Importer))
			controls := slices.DeleteFunc(slices.Clone(p.controlsOf(node)), func(c fact.Control) bool {
				return !exposes(c.ForbiddenInLogs, c, logged.Field, logged.Routes)
			})
			if len(controls) == 0 {
				continue
			}
			control := strictest(controls)
			p.Report(Violation{
				Severity: control.Severity, Control: control.ID, Clauses: control.Clauses, Node: node, Subject: logged.Field,
				Unsure: logged.Guess, Shape: logged.Shape, Site: logged.Site, Trace: logged.Trace,
				Summary:  fmt.Sprintf("Field '%s' is written to a log, which the control %s forbids.", logged.Field, control.ID),
				Guidance: cmp.Or(control.FixGuidance, logGuidance(logged.Field, control)),
			})
		}
	},
}

func logGuidance(field string, control fact.Control) string {
	if len(control.MaskingFunctions) > 0 {
		return fmt.Sprintf("Remove %s from the log call, or pass it through %s first.", field, strings.Join(control.MaskingFunctions, " or "))
	}
	return fmt.Sprintf("Remove %s from the log call, and log an identifier that is not sensitive, such as the record's id.", field)
}
