"""`audit`: find bad URLs, protocol faults, suspicious links and poor content."""
