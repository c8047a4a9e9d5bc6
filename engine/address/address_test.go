package address

import (
	"fmt"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]string{
		"https://Billing:8443/invoices?next=http://other": "https billing 8443",
		"http://user:pw@orders/a@b":                       "http orders 0",
		"https+http://catalog-api":                        " catalog-api 0",
		"lb://orders":                                     " orders 0",
		"dns:///orders:50051":                             " orders 50051",
		"consul://consul:8500/orders":                     " orders 0",
		"jdbc:postgresql://a:5432,b:5433/x":               "postgresql a 5432|postgresql b 5433",
		"jdbc:sqlserver://db:1433;databaseName=x":         "sqlserver db 1433",
		"jdbc:oracle:thin:@db:1521:orcl":                  "oracle db 1521",
		"jdbc:oracle:thin:@(ADDRESS=(HOST=db)(PORT=15))":  "oracle db 15",
		"postgresql+asyncpg://u:p/w#d@db/x":               "postgresql db 0",
		"postgresql:///x?host=db&port=5433":               "postgresql db 5433",
		"mongodb+srv://u:\x00@cluster.example.net/x":      "mongodb cluster.example.net 0",
		"nats://a:4222, nats://b:4222":                    "nats a 4222|nats b 4222",
		"u:p@tcp(db:3306)/x?parseTime=true":               " db 3306",
		"host=db port=5432 dbname=x":                      " db 5432",
		"Server=tcp:db,1433;User Id=sa":                   " db 1433",
		"mysql:host=db;dbname=x":                          "mysql db 0",
		"Endpoint=sb://bus.example.net/;Key=x":            "sb bus.example.net 0",
		"cache:6379,abortConnect=false":                   " cache 6379",
		"a:9092,b:9092":                                   " a 9092| b 9092",
		"redis":                                           " redis 0",
		"redis:6379":                                      " redis 6379",
		"data:8080":                                       " data 8080",
		":8080":                                           " localhost 8080",
		"http://[::1]:80/":                                "http ::1 80",
		"http://orders\x00":                               "http orders 0",
		"http://orders:\x00/x":                            "http orders 0",
		"http://worker-\x00/":                             "http worker-\x00 0",
		"http://{host}/x":                                 "http \x00 0",
		"\x00/orders":                                     " \x00 0",
		"/orders":                                         "  0",
		"sqlite:///x.db":                                  "",
		"jdbc:h2:mem:test":                                "",
		"Data Source=app.db":                              "",
		"unix:///run/x.sock":                              "",
		"see the manual":                                  "",
		"order:5:1":                                       "",
		"INSERT INTO stats (kind, minute, count)":         "",
		"http\x00":                                        " \x00 0",
		"httpsproject":                                    " \x00 0",
		"http://httpbin/get":                              "http httpbin 0",
		"jdbc:oracle:thin:@db:1521:main":                  "oracle db 1521",
		"8080":                                            "",
	} {
		var got []string
		for _, a := range Parse(text) {
			got = append(got, fmt.Sprintf("%s %s %d", a.Scheme, a.Host, a.Port))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("Parse(%q) = %q, want %q", text, got, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("jdbc:postgresql://u@a:1,b/x?host=c")
	f.Add("Server=tcp:db,1433;Port=1")
	f.Fuzz(func(t *testing.T, text string) {
		for _, a := range Parse(text) {
			if a.Port < 0 || a.Port > 65535 || strings.ContainsAny(a.Host, " /@") {
				t.Errorf("Parse(%q) gives %+v", text, a)
			}
		}
	})
}
