package mask_test

import (
	"strings"
	"testing"

	"github.com/plumbgate/plumbgate/engine/mask"
)

func TestMaskHidesSecretsAndKeepsTheEvidence(t *testing.T) {
	// Each line is written with its secret between « and ».
	for _, line := range []string{
		`psycopg.connect("postgresql://app:«hunter2»@billing-db:5432/x")`,
		`connect("amqp://app:«p@ss:w/rd»@events", "x@y")`,
		`redis.from_url("redis://:«hunter2»@sessions:6379")`,
		`sql.Open("mysql", "app:«hunter2»@tcp(db:3306)/x")`,
		`"jdbc:oracle:thin:app/«hunter2»@db:1521"`,
		`new NpgsqlConnection("Server=db;Password=«hunter2»;Database=x")`,
		`psycopg.connect("host=db password=«hunter2» dbname=x")`,
		`"jdbc:postgresql://db/x?user=app&password=«hunter2»&ssl=true"`,
		`get("https://maps.example/v1?key=«abc123def»&q=1")`,
		`connect(host="db", password="«two words»")`,
		`{ host: "db", "apiKey": '«hunter2»' }`,
		`config.setPassword("«hunter2»")`,
		`DriverManager.getConnection(url, "app", "«hunter2»")`,
		`requests.get(url, auth=("app", "«hunter2»"))`,
		`      - DB_PASSWORD=«hunter2»`,
		`  password: «hunter2»`,
		`ENV API_TOKEN=«hunter2»`,
		`headers={"Authorization": "Bearer «abcdefghijklmnop.qrs»"}`,
		`curl -u app:«hunter2» https://api.example`,
		`use("«ghs_123_` + strings.Repeat("aB3.", 20) + `x»")`,
		`use("«AKIA` + `ABCDEFGHIJKLMNOP»")`,
		`  DATABASE_URL: «cG9zdGdyZXM6Ly9hcHA6aHVudGVyMkBiaWxsaW5nLWRiL3g=»`,
		`log.info("card «4111 1111 1111 1111» ssn «078-05-1120»", tax_id)`,
		`log.info("iban «DE89370400440532013000»")`,
		// Nothing here is a secret.
		`logger.info(f"tax_id={trade.tax_id}")`,
		`logger.info(f"password={user.password}")`,
		`log.Printf("token=%s", token)`,
		`log.Info("signed in", "password", user.Password, "token", "none")`,
		`connect(f"postgresql://{user}:{password}@db/x", password=password)`,
		`url: postgresql://app:${DB_PASSWORD}@db/x`,
		`get("http://orders:8081/users/a@b.example")`,
		`wait(1700000000000123, "2027-01-02")`,
		`import "github.com/acme/clinic/services/invoices/internal/storage/postgres"`,
	} {
		open := strings.NewReplacer("«", "", "»", "").Replace(line)
		var want strings.Builder
		for i, part := range strings.FieldsFunc(line, func(r rune) bool { return r == '«' || r == '»' }) {
			want.WriteString([]string{part, "****"}[i%2])
		}
		if got := mask.Patterns(open); got != want.String() {
			t.Errorf("\n got %s\nwant %s", got, want.String())
		}
	}
}
