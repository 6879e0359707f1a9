-- A routine that will still run outlives its chat. One that has run, or that was only proposed there, goes with it.
CREATE TRIGGER routines_of_deleted_chat AFTER DELETE ON chats BEGIN
    DELETE FROM routines WHERE person = old.person AND chat = old.chat AND state IN ('done', 'waiting');
END;
