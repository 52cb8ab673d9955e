' What a macro calls in place of the functions that reach outside its document.
Global DetonatorSystem As Object

Function DetonatorText(Optional value)
    DetonatorText = ""
    If IsMissing(value) Then Exit Function
    If VarType(value) = 8 Then DetonatorText = value
End Function

Function DetonatorCreateObject(name, Optional server)
    DetonatorCreateObject = DetonatorSystem.CreateObject(name)
End Function

Function DetonatorGetObject(Optional path, Optional name)
    DetonatorGetObject = DetonatorSystem.CreateObject(DetonatorText(path) & DetonatorText(name))
End Function

Function DetonatorShell(command, Optional style, Optional parameters, Optional waits)
    DetonatorShell = DetonatorSystem.Shell(Trim(command & " " & DetonatorText(parameters)))
End Function

Function DetonatorCallByName(target, member, kind, Optional first, Optional second, Optional third)
    DetonatorCallByName = target.DetonatorCall(member, DetonatorText(first), DetonatorText(second), DetonatorText(third))
End Function

Function DetonatorEnviron(name)
    DetonatorEnviron = DetonatorSystem.Environ(name)
End Function

Function DetonatorPath(path)
    DetonatorPath = DetonatorSystem.OpenFile(path)
End Function

Function DetonatorMsgBox(text, Optional buttons, Optional title)
    DetonatorSystem.MsgBox(text & "")
    DetonatorMsgBox = 1
End Function

Sub DetonatorKill(path)
    DetonatorSystem.Kill(path)
End Sub

Sub DetonatorMkDir(path)
    DetonatorSystem.MkDir(path)
End Sub

Sub DetonatorFileCopy(source, destination)
    DetonatorSystem.FileCopy(source, destination)
End Sub
