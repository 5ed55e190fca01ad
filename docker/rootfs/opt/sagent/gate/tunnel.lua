-- HAProxy has judged a CONNECT and passed it on to itself. Answering it is all that it cannot do alone.
core.register_action("open_tunnel", { "tcp-req" }, function(txn)
    repeat
        local line = txn.req:line()
        if not line then
            return act.DENY
        end
        txn.req:remove(0, #line)
        local host, port, address, route = line:match("^x%-tunnel: (%S+) (%d+) (%S+) (%S+)")
        if host then
            txn:set_var("txn.host", host)
            txn:set_var("txn.port", tonumber(port))
            txn:set_var("txn.address", address)
            txn:set_var("txn.route", route)
            local id = txn.f:uuid()
            txn:set_var("txn.id", id)
            txn:Info(table.concat({ "open", id, core.now().sec, host, port }, " "))
        end
    until line == "\r\n"
    txn.res:send("HTTP/1.1 200 Connection established\r\n\r\n")
    -- A client of MySQL or SMTP waits for the server to speak, so there is no handshake to check.
    if txn:get_var("txn.port") ~= 443 then
        for _ = 1, 25 do
            if txn.req:input() > 0 then
                return
            end
            core.msleep(2)
        end
        txn:set_var("txn.silent", true)
    end
end)

-- The first line tells the `upstream` script where to go.
core.register_action("name_destination", { "tcp-req" }, function(txn)
    txn.req:prepend(txn:get_var("txn.host") .. " " .. txn:get_var("txn.port") .. "\n")
end)
