ARG BASE=base
FROM $BASE
COPY --chmod=755 query /www/cgi-bin/
CMD ["busybox", "httpd", "-f", "-p", "80", "-h", "/www"]
