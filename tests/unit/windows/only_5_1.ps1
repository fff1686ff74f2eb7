# Prints each place that uses newer syntax, or a name that is not listed here as one that 5.1 and .NET 4.6 have.
$commands = -split @'
Add-Type ConvertFrom-Json ConvertTo-Json ForEach-Object Get-Acl Get-AuthenticodeSignature Get-ChildItem Get-CimInstance
New-Object Remove-Item Select-Object Set-Acl Sort-Object Start-Sleep Where-Object
ConvertTo-Ascii Write-Reply New-Failure Read-Text Expand-Path Invoke-Program Write-Payload Assert-Guarded Invoke-Python
Get-Names Get-Values Get-Keys
Get-Gpus Get-Present Find-Smi Get-Fault Read-Record Write-Record Remove-Backup Invoke-OrRefuse Save-Driver Restore-Driver
Find-Inf Set-RebootDue Test-Change
'@
$parameters = -split @'
AclObject AssemblyName Compress Depth Directory ErrorAction Filter First Force InputObject LiteralPath MemberDefinition Name
Namespace Payload Recurse Seconds Unique
'@
$methods = -split @'
Close Combine ComputeHash CopyTo Create CreateDirectory Exists ExpandEnvironmentVariables ExtractToDirectory Flush
FromBase64String GetAccessRules GetCurrent GetDrives GetEnvironmentVariable GetFileName GetFileSystemEntries GetFullPath
GetNameInfo GetOwner GetPathRoot GetSubKeyNames GetValue GetValueNames IsInRole Kill NewGuid OpenRead OpenSubKey ReadAllText
ReadToEndAsync Replace SetSecurityDescriptorSddlForm Start Substring ToString TrimEnd WaitForExit Write WriteAllText
CreateSubKey Delete Force GetBaseException SetEnvironmentVariable SetValue Trim
'@
foreach ($file in $args) {
    $tokens = $errors = $null
    $tree = [Management.Automation.Language.Parser]::ParseFile($file, [ref]$tokens, [ref]$errors)
    $nodes = $tree.FindAll({
        param($node)
        switch ($node.GetType().Name) {
            { $_ -in 'TernaryExpressionAst', 'PipelineChainAst' } { return $true }
            'CommandAst' { return $node.GetCommandName() -notin $commands }
            'CommandParameterAst' { return $node.ParameterName -notin $parameters }
            'InvokeMemberExpressionAst' { if ($node.Member.Value -notin $methods) { return $true } }
            'MemberExpressionAst' { if ($node.Member.Value -eq 'ArgumentList') { return $true } }
        }
        $node.NullConditional -or $node.CleanBlock -or "$($node.Operator)" -like 'QuestionQuestion*' -or
        $node.VariablePath.UserPath -in 'IsWindows', 'IsLinux', 'IsCoreCLR'
    }, $true)
    $escapes = $tokens | Where-Object { $_.Kind -eq 'StringExpandable' -and $_.Text -cmatch '`e|`u\{' }
    foreach ($each in @($errors) + @($nodes) + @($escapes) | Where-Object { $_ }) {
        "$([IO.Path]::GetFileName($file)):$($each.Extent.StartLineNumber) $($each.Extent.Text -replace '\s+', ' ')"
    }
}
