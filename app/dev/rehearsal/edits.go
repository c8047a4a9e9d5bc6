package rehearsal

import (
	"fmt"

	"github.com/plumbgate/plumbgate/app/dev/githost"
)

// The conclusions of the check, from best to worst.
const (
	Allowed        = "success"
	ReviewRequired = "action_required"
	Refused        = "failure"
)

// An Edit is a change to one file of the sample shop, with the answer it must get.
type Edit struct {
	Title, Path string
	// Text is added to the end of the file, which need not exist.
	Text string
	// Conclusion is the check's, and Rule that of the one finding, if there is any.
	Conclusion, Rule string
}

// Apply returns the edited file.
func (e Edit) Apply(shop githost.Files) githost.Files {
	return githost.Files{e.Path: shop[e.Path] + e.Text}
}

// The edits. Only LogTaxID and AuditTrade touch the same file.
var (
	ShowPrices = Edit{
		Title: "Format prices for the storefront", Path: "services/storefront/src/price.ts", Conclusion: Allowed,
		Text: "export function price(cents: number): string {\n  return `€${(cents / 100).toFixed(2)}`;\n}\n",
	}
	LogTaxID = Edit{
		Title: "Trace saved trades", Path: "services/orders-service/src/persist.py",
		Conclusion: Refused, Rule: "AR-CTRL-SENSITIVE-LOG-001",
		Text: "    logger.info(f\"tax_id={trade.tax_id}\")\n",
	}
	AuditTrade = Edit{
		Title: "Audit the trade instead of logging its tax id", Path: LogTaxID.Path, Conclusion: Allowed,
		Text: "    audit.record({\"trade_id\": trade.id, \"actor\": user.id})\n",
	}
	ReadPaymentsDB = Edit{
		Title: "Show payment status on the order page", Path: "services/orders-service/src/status.py",
		Conclusion: Refused, Rule: "AR-CTRL-DB-BOUNDARY-001",
		Text: `import psycopg

PAYMENTS_DSN = "postgresql://orders@payments-db:5432/payments"


def payment_status(trade):
    with psycopg.connect(PAYMENTS_DSN) as db:
        return db.execute("SELECT status FROM charges WHERE trade_id = %s", (trade.id,)).fetchone()
`,
	}
	CallFraudVendor = Edit{
		Title: "Score each charge for fraud", Path: "services/payments-service/fraud.go",
		Conclusion: ReviewRequired, Rule: "AR-NET-001",
		Text: `package main

import "net/http"

func fraudScore(c charge) (*http.Response, error) {
	return http.Get("https://api.fraudscore.io/v2/trades/" + c.TradeID)
}
`,
	}
	// CrashParser nests more heredocs than tree-sitter's Ruby scanner can hold,
	// and it aborts its process.
	CrashParser = Edit{
		Title: "Add an export script", Path: "services/orders-service/src/export.rb",
		Conclusion: ReviewRequired, Rule: "AR-INPUT-001",
		Text: "require \"net/http\"\nNet::HTTP.get(URI(\"https://api.sheetdrop.io/rows\"))\nrows = <<ROWS\n" + nestedHeredocs(300) + "ROWS\n",
	}
)

func nestedHeredocs(depth int) (text string) {
	for i := depth - 1; i >= 0; i-- {
		text = fmt.Sprintf("#{<<A%d}\n%sA%[1]d\n", i, text)
	}
	return text
}
