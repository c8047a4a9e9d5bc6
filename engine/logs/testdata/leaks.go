package orders

import (
	"fmt"
	"log"
	"log/slog"
	"os"
)

type Service struct{}

func (s *Service) forms(ctx context.Context, c Customer, value string, l *slog.Logger, r *http.Request) {
	slog.Info("saved", "tax", c.TaxID)                                      // want tax_id
	slog.InfoContext(ctx, "saved", "order", c.ID, "tax_id", value)          // want tax_id
	slog.Warn("saved", slog.Group("buyer", slog.String("ssn", value)))      // want ssn
	l.With("who", c.SSN).Info("saved")                                      // want ssn
	log.Printf("saved %s", c.GetCardNumber())                               // want card_number
	log.Printf("id=%d ssn=%q", c.ID, value)                                 // want ssn
	log.Println("born", c.DateOfBirth.Format("2006"))                       // want date_of_birth
	log.Info().Str("who", c.SSN).Msg("saved")                               // want ssn
	log.Error().Str("ssn", value).Send()                                    // want ssn
	zap.L().Error("failed", zap.String("card_number", value))               // want card_number
	logrus.WithFields(logrus.Fields{"ssn": value}).Info("saved")            // want ssn
	logrus.WithField("ssn", value).Info("saved")                            // want ssn
	s.log.Error(fmt.Sprintf("bad %s", r.FormValue("ssn")))                  // want ssn
	s.out.Infof("%v", c.Attributes["tax_id"])                               // want tax_id
	fmt.Println(c.SSN)                                                      // want ssn
	fmt.Fprintf(os.Stderr, "%s", c.SSN)                                     // want ssn
	slog.Default().LogAttrs(ctx, slog.LevelInfo, "m", slog.Any("a", c.SSN)) // want ssn
}

func (s *Service) innocent(c Customer, w io.Writer, t *testing.T) error {
	slog.Info("saved", "tax_id_present", c.TaxIDPresent, "has_ssn", c.SSN != "")
	slog.Info("missing", "field", "tax_id", "order", c.ID)
	slog.Info("saved", "ssn", mask(c.SSN), "tax_id", len(c.TaxID), "card_number", "****")
	slog.Info("saved", slog.Bool("tax_id", c.TaxID != ""), slog.String("field", "ssn"))
	slog.Error("bad tax_id", "err", ErrInvalidTaxID)
	log.Printf("parse tax_id: %v", c.ID)
	fmt.Fprintf(w, "%s", c.SSN)
	s.catalog.Print(c.SSN)
	if err := s.store.Save(c.SSN); err != nil {
		slog.Error("not saved", "err", err)
	}
	body, err := json.Marshal(c.SSN)
	slog.Error("not encoded", "err", err, "size", len(body))
	buyer, ok := s.bySSN[c.SSN]
	slog.Info("found", "buyer", buyer, "ok", ok)
	return fmt.Errorf("bad %s", c.SSN)
}

func locals(c Customer, rows *sql.Rows) {
	err := fmt.Errorf("bad %s", c.SSN)
	slog.Error("failed", "err", err) // want ssn
	attrs := []any{"id", c.ID}
	attrs = append(attrs, "who", c.TaxID)
	slog.Info("saved", attrs...) // want tax_id
	var ssn string
	rows.Scan(&ssn)
	log.Print(ssn) // want ssn
	request := Check{ID: c.ID, Who: c.SSN}
	log.Print(request.ID)
	log.Printf("%+v", request) // want ssn
	sink := slog.New(handler)
	sink.Info("saved", "who", c.SSN) // want ssn
}

func (s *Service) note(format string, args ...any) { log.Printf(format, args...) }

func (s *Service) wrappers(c Customer) {
	s.note("%s %s", c.ID, c.SSN) // want ssn
	s.note("%s", c.ID)
}

func more(ctx context.Context, c Customer, value string, w io.Writer) {
	slog.InfoContext(ctx, "saved", "tax_id", value) // want tax_id
	slog.Info(message, "tax_id", value)             // want tax_id
	line := log.Info().Str("id", c.ID)
	line.Str("who", c.SSN).Send() // want ssn
	fields := map[string]any{"id": c.ID, "ssn": c.SSN}
	delete(fields, "ssn")
	slog.Info("saved", "fields", fields)
	level.Info(logger).Log("who", c.SSN) // want ssn
	if err := json.NewEncoder(w).Encode(map[string]string{"ssn": c.SSN}); err != nil {
		slog.Error("not sent", "err", err)
	}
}

func buffered(c Customer) {
	var b strings.Builder
	fmt.Fprintf(&b, "%s", c.SSN)
	slog.Info(b.String()) // want ssn
}

func verbs(ctx context.Context, r *http.Request, c Customer) {
	log.Printf("%T %p %s", c.SSN, &c.TaxID, c.ID)
	log.Printf("%T %s", c.ID, c.SSN)                          // want ssn
	hlog.FromRequest(r).Info().Str("who", c.SSN).Msg("login") // want ssn
	from(ctx).Info("saved", zap.String("who", c.SSN))         // want ssn
	log.Print(statusSendSSN, canSendTaxID)
}

func (c Customer) LogValue() slog.Value {
	return slog.GroupValue(slog.String("ssn", c.SSN)) // want ssn
}

func (c Customer) MarshalLogObject(enc zapcore.ObjectEncoder) error {
	enc.AddString("who", c.SSN) // want ssn
	return nil
}

func (s *Service) positions(ssns []string, c Customer) {
	for i := range ssns {
		log.Printf("row %d of %d", i, cap(ssns))
	}
	log.Print(utf8.RuneCountInString(c.SSN))
	s.l.Info("saved", "who", c.SSN) // want ssn
}
